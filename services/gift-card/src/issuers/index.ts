import type { Adapter } from '@legato/operations/service/accounts';
import type { Issuer } from './issuer.ts';
import * as square from './square/index.ts';
import * as titreo from './titreo/index.ts';
import * as adyenGift from './adyen/index.ts';
import * as house from './house/index.ts';
import * as grpcIssuer from './grpc-issuer/index.ts';

export const ISSUERS: Readonly<Record<string, Adapter<Issuer>>> = {
  square,
  titreo,
  'adyen-gift': adyenGift,
  house,
  'grpc-issuer': grpcIssuer,
};
