package dev.engram4j.scenarios;

import static org.assertj.core.api.Assertions.assertThat;

import dev.engram4j.Engram;
import dev.engram4j.EpisodeDraft;
import dev.engram4j.SemanticFact;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A user corrects what they said, or an application corrects a stored episode. */
class CorrectionsTest extends RecallFixture {
  @ParameterizedTest
  @ValueSource(
      strings = {
        "Sorry, I meant b@example.org",
        "No wait, it is b@example.org",
        "Please use b@example.org instead",
        "Oops, that should be b@example.org.",
        "Sorry, typo: b@example.org",
        "Actually it's b@example.org",
        "My mistake. Make that b@example.org please."
      })
  void aCorrectionThatNamesNoKeyReplacesTheEmail(String correction) {
    memory.record(TODAY, "My email is a@example.org", "Noted.");
    memory.record(TODAY, correction, "Updated.");

    assertThat(facts()).containsExactly("user.email=b@example.org");
    assertThat(recall("What is my email?").facts())
        .extracting(SemanticFact::value)
        .containsExactly("b@example.org");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          My phone number is 0113 496 0000 | No wait, it's 0113 496 0001 | user.phone=0113 496 0001
          I live in Leeds. | Sorry, I meant York. | user.location=York
          I'm 34. | Sorry, I meant 43 | user.age=43
          My boss's email is a@example.org | Sorry, I meant b@example.org | boss.email=b@example.org
          My email is a@example.org | It is b@example.org | user.email=a@example.org
          I live in Leeds. Is it far to Hull? | Sorry, I meant York. | user.location=Leeds
          My email is a@example.org. Write to c@example.org. | Sorry, I meant b@example.org | user.email=a@example.org
          """)
  void aCorrectionChangesOnlyTheLastValueOfItsShape(String first, String then, String fact) {
    chat(said(1, first), "Noted.");
    chat(said(0, then), "Noted.");

    assertThat(facts()).containsExactly(fact);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "Hi, I'm Ann Weber from Northwind",
        "Hello, this is Ann Weber from Northwind Traders. My order is late.",
        "Good morning! I am Ann Weber with the sales team.",
        "Hi, Ann Weber here."
      })
  void anIntroductionGivesTheName(String message) {
    memory.record(TODAY, message, "Hello.");

    assertThat(facts()).containsExactly("user.name=Ann Weber");
  }

  @Test
  void aCorrectedEpisodesFactsStayWithItsSpeaker() {
    memory.record(
        TODAY,
        EpisodeDraft.user("Nice to meet you.").speaker("Ann"),
        EpisodeDraft.user("I live in Rome.").speaker("Bo").id("bo"));

    memory.episodes(ANN).correct("bo", "I live in Milan.");

    assertThat(facts()).containsExactly("Bo.location=Milan");
  }

  @Test
  void correctingTheFirstEpisodeKeepsItsSpeakerAsTheUser() {
    memory.record(TODAY, EpisodeDraft.user("I live in Oslo.").speaker("Ann").id("ann"));

    memory.episodes(ANN).correct("ann", "I live in Bergen.");
    memory.record(TODAY, EpisodeDraft.user("I'm vegan.").speaker("Ann"));

    assertThat(facts())
        .containsExactlyInAnyOrder("user.speaker=Ann", "user.location=Bergen", "user.diet=vegan");
  }

  @Test
  void theOldTextsFactsDoNotHoldBackTheNew() {
    memory.record(TODAY, EpisodeDraft.user("I'm Ann.").id("hello"));

    memory.episodes(ANN).correct("hello", "I'm Anna.");

    assertThat(facts()).containsExactly("user.name=Anna");
  }

  @Test
  void anEpisodeWithoutFactsStaysSoAcrossCorrectionsAndARestart(@TempDir Path folder) {
    String file = folder.resolve("memory.db").toString();
    try (Engram first = Engram.builder().store(file).keywordOnly().build()) {
      first.record(TODAY, EpisodeDraft.user("A form.").id("form").withoutFacts());
    }
    try (Engram second = Engram.builder().store(file).keywordOnly().build()) {
      second.episodes(ANN).correct("form", "I live in Tartu.");
      second.episodes(ANN).correct("form", EpisodeDraft.user("I live in Riga.").source("editor"));

      assertThat(second.facts(ANN).history()).isEmpty();
    }
  }

  private List<String> facts() {
    return currentFacts(memory);
  }

  static List<String> currentFacts(Engram memory) {
    return memory.facts(ANN).history().stream()
        .filter(fact -> fact.status() == SemanticFact.Status.CURRENT)
        .map(fact -> fact.subject() + "." + fact.key() + "=" + fact.value())
        .toList();
  }
}
