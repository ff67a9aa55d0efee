repo:
  namespace: sporos
  api: v2.0
