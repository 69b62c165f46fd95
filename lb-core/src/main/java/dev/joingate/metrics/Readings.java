package dev.joingate.metrics;

import static java.util.Objects.requireNonNull;

import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The series of one scrape. Any that is not read again in the next is taken out of the registry.
 */
final class Readings {
  private static final String PREFIX = "joingate.";
  private static final Duration[] BUCKETS =
      LongStream.of(5, 10, 25, 50, 100, 250, 500, 1000, 2500, 5000)
          .mapToObj(Duration::ofMillis)
          .toArray(Duration[]::new);

  private final MeterRegistry registry;
  private final Map<List<String>, Series> series = new HashMap<>();

  private static final class Series {
    double value;
    boolean current;
    @Nullable Meter meter;
  }

  Readings(MeterRegistry registry) {
    this.registry = registry;
  }

  void take(Runnable readAll) {
    series.values().forEach(one -> one.current = false);
    readAll.run();
    series.values().stream()
        .filter(one -> !one.current)
        .forEach(one -> registry.remove(requireNonNull(one.meter)));
    series.values().removeIf(one -> !one.current);
  }

  void flag(String name, String help, boolean value, String... tags) {
    gauge(name, help, value ? 1 : 0, tags);
  }

  void gauge(String name, String help, long value, String... tags) {
    read(
        name,
        value,
        tags,
        one ->
            Gauge.builder(PREFIX + name, one, s -> s.value)
                .description(help)
                .tags(tags)
                .register(registry));
  }

  void counter(String name, String help, long value, String... tags) {
    read(
        name,
        value,
        tags,
        one ->
            FunctionCounter.builder(PREFIX + name, one, s -> s.value)
                .description(help)
                .tags(tags)
                .register(registry));
  }

  Timer timer(String name, String help, String... tags) {
    return (Timer)
        read(
            name,
            0,
            tags,
            one ->
                Timer.builder(PREFIX + name)
                    .description(help)
                    .tags(tags)
                    .serviceLevelObjectives(BUCKETS)
                    .register(registry));
  }

  private Meter read(String name, long value, String[] tags, Function<Series, Meter> register) {
    List<String> key = Stream.concat(Stream.of(name), Stream.of(tags)).toList();
    Series one = series.computeIfAbsent(key, absent -> new Series());
    one.value = (double) value;
    one.current = true;
    if (one.meter == null) {
      one.meter = register.apply(one);
    }
    return one.meter;
  }
}
