package dev.engram4j.cli.internal.http;

import static org.assertj.core.api.Assertions.assertThat;

import dev.engram4j.internal.recall.Signal;
import dev.engram4j.internal.recall.StatementSignal;
import dev.engram4j.internal.support.Resources;
import java.util.Arrays;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ReasonsTest {
  @Test
  void theInspectorHasPlainWordsForEverySignal() {
    Stream<String> labels =
        Stream.concat(
            Arrays.stream(Signal.values()).map(signal -> signal.label()),
            Arrays.stream(StatementSignal.values()).map(signal -> signal.label()));

    assertThat(Resources.text(Inspector.class, "inspector/reasons.js"))
        .contains(labels.map(label -> "'" + label + "': ").toList());
  }
}
