package dev.joingate.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.joingate.probes.testing.FakeServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.time.Duration;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The refusals that need sockets. The removal itself is tested against real etcd. */
class MemberRemoveCommandTest extends OnSite {
  @BeforeEach
  void silenceTheThird() {
    site.etcds.get(2).stop();
  }

  @Test
  void aMemberThatListensForItsPeersIsAlive() throws IOException {
    openPeerPort(1);
    openPeerPort(3);

    Site.Ran ran = site.run("member", "remove", "m3", "--yes");

    assertThat(ran.exit()).isOne();
    assertThat(ran.err()).contains("still answers on its peer port");
  }

  @Test
  void aHostThatReachesNoPeerPortCannotTellWhoIsDead() {
    Site.Ran ran = site.run("member", "remove", "m3", "--yes");

    assertThat(ran.exit()).isOne();
    assertThat(ran.err()).contains("behind a firewall", "on a healthy etcd server");
  }

  @Test
  void withNoQuorumInSightItSaysWhatEachServerAnswered() {
    site.etcds.forEach(FakeServer::stop);

    Site.Ran ran = site.run("member", "remove", "m3", "--yes");

    assertThat(ran.exit()).isOne();
    assertThat(ran.err()).containsPattern("m1 .*connection refused");
  }

  @Test
  void aDryRunShowsTheQuorumBeforeAndAfter() throws IOException {
    openPeerPort(1);

    Site.Ran ran = site.run("member", "remove", "m3", "--dry-run");

    assertThat(ran.exit()).isZero();
    assertThat(ran.out())
        .contains(
            "Before: 3 voters, 2 healthy, quorum 2",
            "After:  2 voters, 2 healthy, quorum 2",
            "nothing was changed");
  }

  @Test
  void aSlowMemberIsWaitedForThoughItsApiserverHasRefusedAlready() throws IOException {
    openPeerPort(1);
    site.apiservers.get(2).stop();
    site.etcds.get(2).delay(Duration.ofMillis(600));
    site.etcds.get(2).restart();

    Site.Ran ran = site.run("member", "remove", "m3", "--dry-run");

    assertThat(ran.exit()).isOne();
    assertThat(ran.err()).contains("still answers on m3");
  }

  private void openPeerPort(int server) throws IOException {
    URI peer = URI.create(site.etcds.get(server - 1).asMember().getPeerURLs(0));
    site.own(new ServerSocket(peer.getPort(), 50, InetAddress.getByName(peer.getHost())));
  }
}
