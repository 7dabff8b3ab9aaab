package dev.engram4j.scenarios;

import static org.assertj.core.api.Assertions.assertThat;

import dev.engram4j.Engram;
import dev.engram4j.FactDraft;
import dev.engram4j.spi.Embedder;
import dev.engram4j.spi.Embedding;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** A message that is mostly pasted. */
class LongMessagesTest extends RecallFixture {
  private static final String MINUTES =
      """
      The committee reviewed the harbour budget and approved the new dredging schedule.
      Members noted that ferry traffic rose by a tenth. Who will chair the next meeting?
      """;

  static Stream<String> messages() {
    String pages = MINUTES.repeat(400);
    return Stream.of(
            "What did I say my landlord is called?", "remind me of the name of my landlord")
        .flatMap(
            ask ->
                Stream.of(
                    ask + "\n\n" + pages,
                    "Hi!\r\n" + ask + "\r\n" + pages,
                    pages + "\n" + ask,
                    pages + "\n" + ask + "\nThanks!",
                    pages + "\n" + ask + "\nBest wishes,\nAnn",
                    "Good morning!\nI trust all is well.\n" + ask + "\n" + pages,
                    MINUTES.repeat(8) + ask,
                    MINUTES.repeat(3) + ask,
                    ask + "\n" + MINUTES.repeat(3)));
  }

  @ParameterizedTest(name = "{index}")
  @MethodSource("messages")
  void aRequestAtEitherEndFindsItsMemoryAndThePinnedFacts(String message) {
    chatAboutOtherThings();
    chat(said(20, "Our landlord, Mr Okonkwo, finally fixed the boiler."), "Good news.");
    memory.facts(ANN).put(FactDraft.of("allergy", "sesame").pinned());

    assertThat(recall(message).asPrompt()).contains("Okonkwo", "sesame");
  }

  @Test
  void theEmbedderGetsLittleOfAnyLongMessageAndNoSecretFromItsEnds() {
    List<String> embedded = new ArrayList<>();
    Embedder watched =
        new Embedder() {
          @Override
          public String id() {
            return MODEL.id();
          }

          @Override
          public List<Embedding> embed(List<String> texts) {
            embedded.addAll(texts);
            return MODEL.embed(texts);
          }
        };
    String key = "-----BEGIN PRIVATE KEY-----\n" + "MIIEvQIBADANBgkqhkiG9w0BAQEFAASC\n".repeat(60);
    try (Engram watching = builder().embedder(watched).build()) {
      for (String message :
          List.of(
              "x".repeat(1_000_000),
              "港の予算を見直した".repeat(50_000),
              "😀".repeat(100_000),
              "a\n".repeat(400_000),
              " ".repeat(500_000) + "Why?",
              MINUTES.repeat(400) + key + "-----END PRIVATE KEY-----")) {
        embedded.clear();
        watching.recall(ANN, message);

        assertThat(String.join("", embedded)).hasSizeBetween(1, 700).doesNotContain("MIIE");
      }
    }
  }
}
