package dev.joingate.proxy;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.PooledByteBufAllocator;
import java.nio.ByteBuffer;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * The bytes that were read and could not be written yet. A socket is not read while its last read
 * is held, and reads shrink as the total grows. So the total stays under the budget plus one
 * smallest read for each socket, however many peers stall. Safe for any thread.
 */
final class Backlog {
  static final int LARGEST_READ = 256 * 1024;
  static final int SMALLEST_READ = 2 * 1024;
  static final long BUDGET = 16L * 1024 * 1024;
  private static final int LARGEST_SMALL = 4 * 1024;

  /**
   * Pages of 8 KiB, chunks of 2 MiB, and no thread caches: memory is given back when idle. Netty
   * frees an empty chunk that was ever a quarter full, so one largest read must be less than that.
   */
  private final PooledByteBufAllocator pool =
      new PooledByteBufAllocator(true, 0, 1, 8192, 8, 0, 0, false);

  /** Chunks of 128 KiB, so that a daemon that only ever holds ClientHellos takes no large one. */
  private final PooledByteBufAllocator small =
      new PooledByteBufAllocator(true, 0, 1, 8192, 4, 0, 0, false);

  private final AtomicLong held = new AtomicLong();

  int readSize() {
    return (int) Math.max(SMALLEST_READ, Math.min(LARGEST_READ, (BUDGET - held.get()) / 32));
  }

  /** The memory that the pool has taken, in use or not. */
  long reserved() {
    return pool.metric().usedDirectMemory() + small.metric().usedDirectMemory();
  }

  long held() {
    return held.get();
  }

  /** A copy of {@code before}, which is released, followed by these bytes. */
  ByteBuf hold(@Nullable ByteBuf before, ByteBuffer bytes) {
    int size = bytes.remaining() + (before == null ? 0 : before.readableBytes());
    ByteBuf copy = (size <= LARGEST_SMALL ? small : pool).directBuffer(size, size);
    held.addAndGet(size);
    if (before != null) {
      copy.writeBytes(before);
      release(before);
    }
    return copy.writeBytes(bytes);
  }

  void release(@Nullable ByteBuf buffer) {
    if (buffer != null) {
      held.addAndGet(-buffer.capacity());
      buffer.release();
    }
  }
}
