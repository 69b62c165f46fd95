package dev.joingate.proxy;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.netty.channel.epoll.Epoll;
import io.netty.channel.epoll.Native;
import io.netty.channel.unix.Buffer;
import io.netty.channel.unix.Errors;
import io.netty.channel.unix.FileDescriptor;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Pipes stand in for the sockets, since splice treats them alike. */
class PipeTest {
  private static final int EPERM = -1;
  private static final int ECONNRESET = -104;

  private final ByteBuffer buffer = ByteBuffer.allocateDirect(64);
  private FileDescriptor[] source;
  private FileDescriptor[] sink;
  private Pipe pipe;

  @BeforeEach
  void open() throws IOException {
    Epoll.ensureAvailability();
    source = FileDescriptor.pipe();
    sink = FileDescriptor.pipe();
  }

  @AfterEach
  void close() throws IOException {
    pipe.close();
    for (FileDescriptor end : new FileDescriptor[] {source[0], source[1], sink[0], sink[1]}) {
      end.close();
    }
  }

  @Test
  void movesWhatIsThere() throws IOException {
    pipe = new Pipe();

    assertThat(move("abcdef")).isEqualTo(new Pipe.Moved(6, 0));
    assertThat(move("")).isEqualTo(new Pipe.Moved(0, 0));
    assertThat(read(sink[0])).isEqualTo("abcdef");
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1, 5})
  void whatTheSinkLeavesIsInTheBufferAndReachesNobodyElse(int room) throws IOException {
    AtomicInteger sinkTakes = new AtomicInteger(room);
    pipe = new Pipe((from, to, most) -> splice(from, to, to == sink[1] ? sinkTakes.get() : most));

    assertThat(move("abcdef")).isEqualTo(new Pipe.Moved(6, 6 - room));
    assertThat(buffered(6 - room)).isEqualTo("abcdef".substring(room));
    assertThat(read(sink[0])).isEqualTo("abcdef".substring(0, room));

    sinkTakes.set(64);
    move("next");
    assertThat(read(sink[0])).isEqualTo("next");
  }

  @Test
  void aFailedSinkLeavesAllInTheBuffer() throws IOException {
    pipe = new Pipe();
    sink[0].close();

    assertThat(move("abcdef")).isEqualTo(new Pipe.Moved(6, 6));
    assertThat(buffered(6)).isEqualTo("abcdef");
  }

  @Test
  void afterAFaultWithBytesInsideItMovesNoMore() throws IOException {
    pipe =
        new Pipe(
            (from, to, most) -> {
              if (to == sink[1]) {
                throw new OutOfMemoryError();
              }
              return splice(from, to, most);
            });

    assertThatThrownBy(() -> move("secret")).isInstanceOf(OutOfMemoryError.class);

    assertThat(move("next")).isEqualTo(new Pipe.Moved(0, 0));
    assertThat(read(sink[0])).isEmpty();
  }

  @Test
  void whereSpliceIsForbiddenItIsTriedOnceAndTheBytesStayForAPlainRead() throws IOException {
    AtomicInteger calls = new AtomicInteger();
    pipe =
        new Pipe(
            (from, to, most) -> {
              calls.incrementAndGet();
              throw new Errors.NativeIoException("splice", EPERM);
            });

    assertThat(move("abc")).isEqualTo(new Pipe.Moved(0, 0));
    assertThat(move("def")).isEqualTo(new Pipe.Moved(0, 0));

    assertThat(calls).hasValue(1);
    assertThat(read(source[0])).isEqualTo("abcdef");
  }

  /** The kernel reports a reset once. A plain read after it would find an orderly end. */
  @Test
  void aSourcesResetIsPassedOn() {
    IOException reset = new Errors.NativeIoException("splice", ECONNRESET);
    pipe =
        new Pipe(
            (from, to, most) -> {
              throw reset;
            });

    assertThatThrownBy(() -> move("")).isSameAs(reset);
  }

  @Test
  void onceSpliceHasWorkedEveryErrorIsTheSources() throws IOException {
    AtomicInteger calls = new AtomicInteger();
    pipe =
        new Pipe(
            (from, to, most) -> {
              if (calls.incrementAndGet() == 3) {
                throw new Errors.NativeIoException("splice", EPERM);
              }
              return splice(from, to, most);
            });
    move("abc");

    assertThatThrownBy(() -> move("")).isInstanceOf(IOException.class);
    assertThat(move("def")).isEqualTo(new Pipe.Moved(3, 0));
  }

  private static int splice(FileDescriptor from, FileDescriptor to, int most) throws IOException {
    return Native.splice(from.intValue(), -1, to.intValue(), -1, most);
  }

  private Pipe.Moved move(String text) throws IOException {
    buffer.put(0, Wire.bytes(text));
    source[1].write(buffer, 0, text.length());
    buffer.put(0, new byte[64]);
    return pipe.move(source[0], sink[1], 64, Buffer.memoryAddress(buffer));
  }

  private String read(FileDescriptor from) throws IOException {
    return buffered(from.read(buffer, 0, 64));
  }

  private String buffered(int count) {
    return US_ASCII.decode(buffer.slice(0, count)).toString();
  }
}
