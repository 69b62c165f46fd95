package dev.joingate.handover;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.Gson;
import com.google.gson.JsonElement;
import com.google.gson.JsonParser;
import dev.joingate.control.LiveState;
import dev.joingate.simulation.Cluster;
import dev.joingate.simulation.Host;
import dev.joingate.simulation.Part;
import dev.joingate.simulation.Scenario;
import dev.joingate.simulation.Setup;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.util.stream.IntStream;
import org.apiguardian.api.API;
import org.junit.jupiter.api.Test;

/** What a successor is told and what it makes of it, on the simulated cluster. */
final class SuccessorTest extends Scenario {
  private static final Gson JSON = new Gson();

  @Test
  void aServerThatIsHeldForFlappingStaysHeldAndOneThatIsBackStaysIn() {
    startThree();
    IntStream.range(0, 3).forEach(i -> flap(b));
    IntStream.range(0, 3).forEach(i -> flap(a));
    fall(a);

    succeed();

    assertThat(standing(a)).isEqualTo("out flapping");
    assertUsableFor(6000, b, c);
    sim.runUntil(() -> isAdmitted(a), 3000);
    assertThat(flap(b)).isGreaterThanOrEqualTo(8000);
  }

  @Test
  void aDrainKeepsTheTimeThatItHadLeft() {
    startThree();
    sim.finish(sim.control().drain(a.address, Duration.ofSeconds(60), false));
    sim.run(20_000);

    succeed();
    load(5, a);

    sim.run(39_900);
    assertThat(open(a)).isEqualTo(5);
    sim.run(5200);
    assertThat(open(a)).isZero();
  }

  @Test
  void anAdoptionMeanwhileIsNoticedAndANewMemberIsNone() throws IOException {
    Cluster home = startThree();
    LiveState offered = liveState();
    home.join(d);
    sim.run(3000);
    assertThat(liveState().homeChangedSince(offered)).isFalse();

    world.restore(a);
    sim.run(3000);
    sim.finish(sim.control().adopt(a.address));

    assertThat(liveState().homeChangedSince(offered)).isTrue();
  }

  @Test
  void aSuccessorThatCannotSeeTheServersMayNotTakeOverNotEvenWithALastResort() {
    startThree("last-resort = true");
    Serving before = Serving.of(sim.snapshot());
    assertThat(before.isMatchedBy(sim.snapshot())).isTrue();

    blind(Setup.DIRECT, a);
    sim.run(10_000);
    assertThat(before.isMatchedBy(sim.snapshot())).isFalse();
    assertThat(before.lossWith(sim.snapshot())).isEmpty();

    blind(Setup.DIRECT, b, c);
    sim.run(10_000);
    assertThat(sim.usable(API)).isNotEmpty();
    assertThat(before.lossWith(sim.snapshot()).orElseThrow())
        .contains("api is served now, and would have no server", a.address);
    assertThat(Serving.of(sim.snapshot()).lossWith(sim.snapshot())).isEmpty();
  }

  @Test
  void theOfferOfFormatOneIsReadWhole() throws IOException {
    JsonElement written;
    try (InputStream sample = getClass().getResourceAsStream("offer-format-1.json")) {
      written = JsonParser.parseString(new String(requireNonNull(sample).readAllBytes(), UTF_8));
    }

    Messages.Offer offer = JSON.fromJson(written, Messages.Offer.class);

    assertThat(JSON.toJsonTree(offer)).isEqualTo(written);
    assertThat(offer.state().cluster().saved().drained()).containsExactly("192.0.2.1");
  }

  private LiveState liveState() {
    return JSON.fromJson(JSON.toJson(sim.finish(sim.control().liveState())), LiveState.class);
  }

  private void succeed() {
    LiveState state = liveState();
    sim.restart();
    sim.run(1000);
    sim.finish(sim.control().inherit(state));
  }

  private void fall(Host host) {
    host.stop(Part.APISERVER);
    sim.run(600);
    host.start();
  }

  private long flap(Host host) {
    fall(host);
    return sim.runUntil(() -> isAdmitted(host), 70_000);
  }
}
