package dev.joingate.probes;

import org.jspecify.annotations.Nullable;

/** What one etcd member said. Exactly one of the two parts is there. */
public record EtcdFact(@Nullable Failure failure, @Nullable EtcdView view) implements Fact {
  public static EtcdFact failed(Failure failure) {
    return new EtcdFact(failure, null);
  }

  public static EtcdFact of(EtcdView view) {
    return new EtcdFact(null, view);
  }
}
