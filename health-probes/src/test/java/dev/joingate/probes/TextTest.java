package dev.joingate.probes;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

final class TextTest {
  @Test
  void keepsOrdinaryText() {
    assertThat(Text.printable("n\u0153ud-1 is ready")).isEqualTo("n\u0153ud-1 is ready");
  }

  @Test
  void leavesNothingThatBreaksALineOrSteersATerminal() {
    assertThat(Text.printable("a\r\nb\u2028c\u0085d\033e\u009bf\u202eg\0h\ud800"))
        .isEqualTo("a  b c?d?e?f?g?h?");
  }

  @Test
  void cutsLongTextBetweenCharacters() {
    assertThat(Text.printable("abcdefghij", 10)).isEqualTo("abcdefghij");
    assertThat(Text.printable("abcdefghijk", 10)).isEqualTo("abcdefg...");
    assertThat(Text.printable("abcdef\ud83d\ude00ghij", 10)).isEqualTo("abcdef...");
  }
}
