// prettier-ignore
const COUNTS = {
  'africa-south': 1, 'asia-east': 2, 'asia-northeast': 3, 'asia-south': 2, 'asia-southeast': 3,
  'australia-southeast': 2, 'europe-central': 2, 'europe-north': 2, 'europe-southwest': 1, 'europe-west': 12,
  'me-central': 2, 'me-west': 1, 'northamerica-northeast': 2, 'northamerica-south': 1, 'southamerica-east': 1,
  'southamerica-west': 1, 'us-central': 1, 'us-east': 5, 'us-south': 1, 'us-west': 4,
};
const GAPS = ['europe-central1', 'europe-west5', 'europe-west7', 'europe-west11', 'us-east2', 'us-east3'];

export const REGIONS: readonly string[] = Object.entries(COUNTS)
  .flatMap(([area, count]) => Array.from({ length: count }, (_, index) => `${area}${index + 1}`))
  .filter((region) => !GAPS.includes(region));
