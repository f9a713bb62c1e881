version: v2
modules:
  - path: proto
lint:
  use: [STANDARD, COMMENT_SERVICE, COMMENT_RPC, COMMENT_ENUM]
  ignore: [proto/google]
breaking:
  use: [FILE]
  # No caller generates code from these. CI checks that no field of theirs is dropped unreserved.
  ignore: [proto/legato/leg]
