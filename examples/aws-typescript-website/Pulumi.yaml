name: website
runtime: nodejs
