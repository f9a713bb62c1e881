import { BinaryWriter } from '@bufbuild/protobuf/wire';

interface Codec<Message> {
  readonly encode: (message: Message, writer: BinaryWriter) => BinaryWriter;
}

let spare: BinaryWriter | undefined;

/** Reuses one writer, since a new one grows its buffer several times for each message. One that throws is dropped. */
export function encode<Message>(codec: Codec<Message>, message: NoInfer<Message>): Uint8Array {
  const writer = spare ?? new BinaryWriter();
  spare = undefined;
  const bytes = codec.encode(message, writer).finish();
  spare = writer;
  return bytes;
}
