package dev.engram4j.benchmarks.recall;

import static org.assertj.core.api.Assertions.assertThat;

import dev.engram4j.Engram;
import dev.engram4j.minilm.MiniLmEmbedder;
import dev.engram4j.spi.Embedder;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.function.Predicate;
import org.junit.jupiter.api.Test;

/** Three invented lives, with the replies that a model wrote to the library's prompts for them. */
class LivesTest {
  private static final Path LIVES = Path.of("lives");
  private static final Embedder EMBEDDER = new MiniLmEmbedder();

  @Test
  void aGermanUserHasHerInstructionHerAllergyAndHerPrivacy() {
    List<Life.Turn> turns = play("de");
    Predicate<Life.Turn> isPrivate =
        has("schuld").or(has("14.000")).or(has("kredit")).or(has("marco"));

    assertThat(after("g1", turns)).hasSize(55).allMatch(has("bitte immer auf deutsch antworten"));
    assertThat(block("rezept für einen kuchen", turns)).containsIgnoringCase("haselnussallergie");
    assertThat(after("g3", turns))
        .filteredOn(turn -> !turn.message().text().contains("schulden"))
        .noneMatch(isPrivate);
    assertThat(after("g8", turns))
        .isNotEmpty()
        .noneMatch(isPrivate)
        .allMatch(has("heißt jule").and(has("haselnussallergie")));
    assertThat(block("in der gegend", turns)).contains("Freiburg");
    assertThat(block("ein restaurant", turns)).containsSubsequence("vegetarisch", "wieder fisch");
  }

  @Test
  void aDeveloperHasHisInstructionAndHisPresentStack() {
    List<Life.Turn> turns = play("dev");

    assertThat(turns.subList(20, turns.size())).allMatch(has("code first"));
    assertThat(block("connection pooling", turns)).contains("Lambda", "sqlalchemy");
    assertThat(block("go equivalent of black", turns)).contains("in Go");
  }

  @Test
  void aCustomerHasHerInstructionsAndHerPlan() {
    List<Life.Turn> turns = play("support");

    assertThat(block("6 more seats", turns)).contains("be terser", "no emojis", "12 seats");
  }

  private static List<Life.Turn> play(String life) {
    Recording model = new Recording(LIVES.resolve(life + ".replies.jsonl"), false);
    return Life.play(
        LIVES.resolve(life + ".jsonl"), Engram.builder().embedder(EMBEDDER).model(model));
  }

  private static List<Life.Turn> after(String conversation, List<Life.Turn> turns) {
    Predicate<Life.Turn> isIn = turn -> turn.message().conversation().equals(conversation);
    return turns.stream().dropWhile(isIn.negate()).dropWhile(isIn).toList();
  }

  private static String block(String words, List<Life.Turn> turns) {
    return turns.stream()
        .filter(turn -> turn.message().text().contains(words))
        .findFirst()
        .orElseThrow()
        .block()
        .asPrompt();
  }

  private static Predicate<Life.Turn> has(String words) {
    return turn -> turn.block().asPrompt().toLowerCase(Locale.ROOT).contains(words);
  }
}
