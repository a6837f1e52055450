name: storage
runtime:
  name: python
  options:
    virtualenv: .venv
