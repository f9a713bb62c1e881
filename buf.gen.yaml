version: v2
clean: true
plugins:
  - local: protoc-gen-ts_proto
    out: packages/contracts/src/generated
    strategy: all
    opt:
      - outputServices=grpc-js
      - forceLong=bigint
      - useJsTypeOverride=true
      - enumsAsLiterals=true
      - stringEnums=true
      - removeEnumPrefix=true
      - oneof=unions-value
      - useExactTypes=false
      - useDate=false
      - env=node
      - esModuleInterop=true
      - importSuffix=.ts
      - annotateFilesWithVersion=false
      - exportCommonSymbols=false
