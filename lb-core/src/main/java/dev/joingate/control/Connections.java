package dev.joingate.control;

import java.util.Set;

/** The open connections, as control sees them. No method blocks. */
public interface Connections {
  /** For a process that relays nothing. */
  Connections NONE =
      new Connections() {
        @Override
        public int open(String listener, String serverId) {
          return 0;
        }

        @Override
        public void close(
            String listener, String serverId, int count, String cause, boolean reset) {}

        @Override
        public void serversAre(Set<String> serverIds) {}
      };

  int open(String listener, String serverId);

  /**
   * Closes up to {@code count} of them, oldest first.
   *
   * @param reset whether to drop what they have not delivered yet
   */
  void close(String listener, String serverId, int count, String cause, boolean reset);

  /** Says which servers there are, so that the counters of others can go. */
  void serversAre(Set<String> serverIds);
}
