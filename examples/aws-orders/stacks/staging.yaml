config:
  freeShippingAbove: 10
