name: network
runtime:
  name: nodejs
  options:
    typescript: false
