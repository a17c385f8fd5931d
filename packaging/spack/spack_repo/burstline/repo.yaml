repo:
  namespace: burstline
  api: v2.0
