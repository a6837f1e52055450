tests:
  a private bucket passes:
    expect:
      - ${plan.summary.create = 1}
  a public bucket is blocked:
    config: { public: true }
    expectError: Buckets stay private
