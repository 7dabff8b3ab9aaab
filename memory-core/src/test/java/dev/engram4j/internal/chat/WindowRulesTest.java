package dev.engram4j.internal.chat;

import static org.assertj.core.api.Assertions.assertThat;

import dev.engram4j.spi.chat.WindowMessage;
import dev.engram4j.spi.chat.WindowRules;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Windows are spelled as words: S, U, A and T for the sender, then any call ids. */
class WindowRulesTest {

  @ParameterizedTest
  @CsvSource({
    "U A U A U A, 4, U A U A",
    "U A U A U A, 3, U A",
    "S U A U A, 2, S U A",
    "U A U A1 T1 A, 2, U A1 T1 A",
    "A1 T1 A2 T2 A, 4, A2 T2 A",
    "U A, 1, U A"
  })
  void trimmingDropsWholeTurns(String window, int max, String expected) {
    assertThat(WindowRules.trim(parse(window), max, WindowMessage::type))
        .isEqualTo(parse(expected));
  }

  @ParameterizedTest
  @CsvSource({
    "U S A, S U A",
    "T1 U A, U A",
    "U A U A12 T1 U, U A U",
    "U A12 T1, U A12 T1",
    "U A12 T2 T1 A, U A12 T2 T1 A",
    "U A12 T12 A, U A12 T12 A",
    "U U A, U A",
    "U A1 T1 T1 A, U A1 T1 A"
  })
  void repairKeepsOnlyWhatAProviderAcceptsOrWhatIsInFlight(String window, String expected) {
    assertThat(WindowRules.repair(parse(window))).isEqualTo(parse(expected));
  }

  private static List<WindowMessage> parse(String window) {
    return Arrays.stream(window.split(" "))
        .map(
            word ->
                WindowMessage.of(
                    sender(word.charAt(0)),
                    "",
                    word.substring(1).chars().mapToObj(Character::toString).toList(),
                    null))
        .toList();
  }

  private static WindowMessage.Type sender(char initial) {
    return Arrays.stream(WindowMessage.Type.values())
        .filter(type -> type.name().charAt(0) == initial)
        .findFirst()
        .orElseThrow();
  }
}
