import type { ChannelOptions, Client } from '@grpc/grpc-js';

/**
 * Gives a call that may take minutes a connection of its own, which is not pinged. A server renews its connections, and
 * grpc-js takes a ping on one that is being renewed for a failure, and drops the calls on it.
 */
export async function onOwnConnection<Reply>(
  open: (options: ChannelOptions) => Client,
  call: (connection: Client) => Promise<Reply>,
): Promise<Reply> {
  const connection = open({ 'grpc.use_local_subchannel_pool': 1 });
  try {
    return await call(connection);
  } finally {
    connection.close();
  }
}
