package dev.joingate.proxy;

import io.netty.channel.ChannelException;
import io.netty.channel.unix.Socket;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/**
 * The kernel's view of a socket's sending side; all 0 where it does not say.
 *
 * @param retransmits timeouts in a row that the peer has not answered
 * @param probes window probes in a row that it has not answered
 * @param unacknowledged segments on their way
 * @param receivedAgoMillis since the peer last sent data
 * @param unsent bytes that were written and have not left yet
 */
record TcpInfo(
    int retransmits,
    int probes,
    int unacknowledged,
    long sentAgoMillis,
    long heardAgoMillis,
    long receivedAgoMillis,
    int unsent) {
  // From <netinet/tcp.h>, the same on x86-64 and arm64.
  private static final int IPPROTO_TCP = 6;
  private static final int TCP_INFO = 11;
  private static final int RETRANSMITS = 2;
  private static final int PROBES = 3;
  private static final int UNACKED = 24;
  private static final int LAST_DATA_SENT = 44;
  private static final int LAST_DATA_RECV = 52;
  private static final int LAST_ACK_RECV = 56;
  private static final int NOTSENT_BYTES = 144;

  private static final long ROUND_TRIP_MILLIS = 1000;

  static TcpInfo of(Socket socket) {
    ByteBuffer info = ByteBuffer.allocate(NOTSENT_BYTES + 4).order(ByteOrder.nativeOrder());
    try {
      socket.getRawOpt(IPPROTO_TCP, TCP_INFO, info);
    } catch (IOException | ChannelException e) {
      return new TcpInfo(0, 0, 0, 0, 0, 0, 0);
    }
    return new TcpInfo(
        Byte.toUnsignedInt(info.get(RETRANSMITS)),
        Byte.toUnsignedInt(info.get(PROBES)),
        info.getInt(UNACKED),
        Integer.toUnsignedLong(info.getInt(LAST_DATA_SENT)),
        Integer.toUnsignedLong(info.getInt(LAST_ACK_RECV)),
        Integer.toUnsignedLong(info.getInt(LAST_DATA_RECV)),
        info.getInt(NOTSENT_BYTES));
  }

  boolean isDelivered() {
    return unacknowledged == 0 && unsent == 0;
  }

  /** Whether no data has moved in either direction for this long, and none waits. */
  boolean isSilentFor(long millis) {
    return isDelivered() && Math.min(sentAgoMillis, receivedAgoMillis) >= millis;
  }

  /**
   * A reader that has paused is asked ever more seldom, up to two minutes apart, but answers each
   * time. So silence counts only beside a question that went unanswered. {@code TCP_USER_TIMEOUT}
   * does not tell the two apart.
   */
  boolean hasVanished(long silenceMillis) {
    boolean resentInVain =
        retransmits > 0 && sentAgoMillis > ROUND_TRIP_MILLIS && sentAgoMillis < heardAgoMillis;
    return heardAgoMillis >= silenceMillis && (resentInVain || probes >= 2);
  }
}
