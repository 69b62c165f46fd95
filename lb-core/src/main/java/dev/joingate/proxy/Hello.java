package dev.joingate.proxy;

import io.netty.buffer.ByteBuf;

/** What a client's first bytes are, as far as sending them to a second server is concerned. */
enum Hello {
  /** Nothing yet, or the start of a TLS ClientHello. */
  PARTIAL,
  /** A whole ClientHello and no more. It has no effect on a server, so it can be replayed. */
  COMPLETE,
  /** Anything else, early data among it. It goes to one server only. */
  OTHER;

  static final int LIMIT = 16 * 1024;

  private static final int HANDSHAKE_RECORD = 22;
  private static final int CLIENT_HELLO = 1;
  private static final int RECORD_HEADER = 5;
  private static final int MESSAGE_HEADER = 4;

  /** Reads all that the client has sent so far, without consuming it. */
  static Hello of(ByteBuf bytes) {
    int end = bytes.writerIndex();
    if (bytes.readableBytes() > LIMIT) {
      return OTHER;
    }
    // The message may be split over records anywhere, even within its own header.
    int carried = 0;
    int length = 0;
    for (int at = bytes.readerIndex(); at < end; ) {
      if (bytes.getByte(at) != HANDSHAKE_RECORD || (at + 1 < end && bytes.getByte(at + 1) != 3)) {
        return OTHER;
      }
      if (end - at < RECORD_HEADER) {
        return PARTIAL;
      }
      int size = bytes.getUnsignedShort(at + 3);
      if (size == 0) {
        return OTHER;
      }
      at += RECORD_HEADER;
      int here = Math.min(size, end - at);
      for (int i = 0; i < here && carried + i < MESSAGE_HEADER; i++) {
        int value = bytes.getUnsignedByte(at + i);
        if (carried + i == 0 && value != CLIENT_HELLO) {
          return OTHER;
        }
        length = carried + i == 0 ? 0 : length << 8 | value;
      }
      carried += here;
      at += here;
      if (carried >= MESSAGE_HEADER && carried - MESSAGE_HEADER >= length) {
        boolean exact = carried - MESSAGE_HEADER == length && here == size && at == end;
        return exact ? COMPLETE : OTHER;
      }
    }
    return PARTIAL;
  }
}
