/** kafkajs knows only gzip, but a topic's `compression.type` has the broker recompress whatever it is sent. */
import kafkajs from 'kafkajs';

const { CompressionCodecs, CompressionTypes } = kafkajs;

/** Java writes snappy as a 16-byte header and then blocks, each after its length. Other clients write one bare block. */
const JAVA_SNAPPY_MAGIC = Buffer.from('\x82SNAPPY\0', 'latin1');
const JAVA_SNAPPY_HEADER_BYTES = 16;

function* snappyBlocks(bytes: Buffer): Generator<Buffer> {
  if (!bytes.subarray(0, JAVA_SNAPPY_MAGIC.length).equals(JAVA_SNAPPY_MAGIC)) return yield bytes;
  for (let at = JAVA_SNAPPY_HEADER_BYTES; at < bytes.length; at += 4 + bytes.readUInt32BE(at)) {
    yield bytes.subarray(at + 4, at + 4 + bytes.readUInt32BE(at));
  }
}

// Each is loaded when it is first needed.
CompressionCodecs[CompressionTypes.LZ4] = () => ({
  decompress: async (bytes: Buffer) => (await import('lz4-napi')).decompressFrame(bytes),
});
CompressionCodecs[CompressionTypes.ZSTD] = () => ({
  decompress: async (bytes: Buffer) => Buffer.from((await import('fzstd')).decompress(bytes)),
});
CompressionCodecs[CompressionTypes.Snappy] = () => ({
  async decompress(bytes: Buffer) {
    const { uncompressSync } = await import('snappy');
    return Buffer.concat([...snappyBlocks(bytes)].map((block) => uncompressSync(block) as Buffer));
  },
});
