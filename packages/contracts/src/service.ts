/** The shape of a service as ts-proto describes it. */
export type Service = Readonly<
  Record<
    string,
    {
      readonly path: string;
      readonly requestStream: boolean;
      readonly requestSerialize: (value: never) => Buffer;
      readonly requestDeserialize: (bytes: Buffer) => unknown;
      readonly responseSerialize: (value: never) => Buffer;
      readonly responseDeserialize: (bytes: Buffer) => unknown;
    }
  >
>;

export type RequestOf<Method extends Service[string]> = ReturnType<Method['requestDeserialize']>;
export type ResponseOf<Method extends Service[string]> = ReturnType<Method['responseDeserialize']>;

/** What a call of a method is given: one request, or a stream of them. */
export type InputOf<Method extends Service[string], Request = RequestOf<Method>> = Method['requestStream'] extends true
  ? AsyncIterable<Request>
  : Request;
