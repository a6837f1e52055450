name: short-links
description: Links in a service that has a provider of its own

config:
  url: { default: 'http://127.0.0.1:8750' }
  links:
    type: map
    values: string
    default:
      handbook: https://example.com/handbook
      holidays: https://example.com/calendar

providers:
  go:
    source: ./providers/links.ts
    config:
      url: ${config.url}

resources:
  links:
    type: go:Link
    forEach: ${config.links}
    properties:
      slug: ${each.key}
      target: ${each.value}

outputs:
  urls: ${links.*.shortUrl}
