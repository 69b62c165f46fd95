package dev.joingate.metrics;

import static java.util.Objects.requireNonNull;

import dev.joingate.admission.State;
import dev.joingate.config.Listener;
import dev.joingate.control.Snapshot;
import dev.joingate.discovery.Server;
import dev.joingate.proxy.Refusal;
import dev.joingate.proxy.Traffic;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.Meter;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Reads the current values into the registry when it is scraped, so the relay pays nothing for
 * metrics and a series goes with the thing that it describes.
 */
public final class Metrics {
  private final PrometheusMeterRegistry registry =
      new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
  private final Map<List<String>, Series> series = new HashMap<>();

  private static final class Series {
    double value;
    boolean current;
    @Nullable Meter meter;
  }

  public synchronized String scrape(Snapshot snapshot, Function<String, Traffic> traffic) {
    series.values().forEach(one -> one.current = false);
    for (Listener listener : snapshot.settings().listeners()) {
      Traffic counters = traffic.apply(listener.name());
      listener(listener.name(), counters);
      snapshot.servers().forEach(server -> server(snapshot, listener, server, counters));
    }
    series.values().stream()
        .filter(one -> !one.current)
        .forEach(one -> registry.remove(requireNonNull(one.meter)));
    series.values().removeIf(one -> !one.current);
    return registry.scrape();
  }

  private void listener(String name, Traffic traffic) {
    for (Refusal cause : Refusal.values()) {
      counter(
          "refusals",
          "Clients closed without being served",
          traffic.refusals(cause),
          "listener",
          name,
          "cause",
          cause.id());
    }
    counter(
        "replays",
        "Clients moved to another server after one failed",
        traffic.replays(),
        "listener",
        name);
    counter(
        "hedges",
        "Clients offered to a second server after one was slow",
        traffic.hedges(),
        "listener",
        name);
    counter(
        "self.routes.avoided",
        "Clients kept from their own server",
        traffic.selfRoutesAvoided(),
        "listener",
        name);
  }

  private void server(Snapshot snapshot, Listener listener, Server server, Traffic traffic) {
    String[] tags = {"listener", listener.name(), "server", server.id()};
    boolean admitted = snapshot.verdict(listener, server).state() == State.ADMITTED;
    gauge(
        "server.admitted",
        "Whether the server is admitted to the listener",
        admitted ? 1 : 0,
        tags);
    gauge("open.connections", "Connections open now", traffic.open(server.id()), tags);
  }

  private void gauge(String name, String help, double value, String... tags) {
    Series one = update(name, value, tags);
    if (one.meter == null) {
      one.meter =
          Gauge.builder("joingate." + name, one, s -> s.value)
              .description(help)
              .tags(tags)
              .register(registry);
    }
  }

  private void counter(String name, String help, long value, String... tags) {
    Series one = update(name, (double) value, tags);
    if (one.meter == null) {
      one.meter =
          FunctionCounter.builder("joingate." + name, one, s -> s.value)
              .description(help)
              .tags(tags)
              .register(registry);
    }
  }

  private Series update(String name, double value, String... tags) {
    List<String> key = Stream.concat(Stream.of(name), Stream.of(tags)).toList();
    Series one = series.computeIfAbsent(key, absent -> new Series());
    one.value = value;
    one.current = true;
    return one;
  }
}
