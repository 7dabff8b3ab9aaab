package dev.engram4j.internal.recall;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.engram4j.Hit;
import dev.engram4j.RecallProfile;
import dev.engram4j.Role;
import dev.engram4j.SemanticFact;
import dev.engram4j.internal.store.format.Episode;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class KeywordRecallTest {
  private final Memories memories = new Memories();

  @Test
  void anOwnersOnlyEpisodeIsFoundByAnInflectedWord() {
    memories.note("I painted the shed.");

    assertThat(memories.texts("What am I painting?")).containsExactly("I painted the shed.");
    assertThat(memories.texts("How do I fix a tyre?")).isEmpty();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          图书馆 | 我每周六去图书馆
          猫 | 私は猫が好きです
          도서관 | 토요일마다 도서관에 갑니다
          ห้องสมุด | ฉันไปห้องสมุดทุกวันเสาร์
          KÜTÜPHANE | Her cumartesi kütüphaneye giderim
          ISPARTA | Isparta'da yaşıyorum
          istanbul | İSTANBUL çok güzel
          ılık | ILIK su içerim
          библиотека | Я хожу в библиотеку
          ecole | Je vais à l’école
          ERR_4021 | The job died with ERR_4021.
          reservation | Called get_reservation_details
          """)
  void aWordIsFoundInAnyScriptAndUnderATurkishLocale(String question, String text) {
    Locale usual = Locale.getDefault();
    Locale.setDefault(Locale.forLanguageTag("tr"));
    try {
      List.of("今天天气很好", "วันนี้อากาศดี", "Bugün hava soğuk", "It died with ERR_4022.", text)
          .forEach(memories::note);

      assertThat(memories.texts(question)).containsExactly(text);
    } finally {
      Locale.setDefault(usual);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "  ", "\u200b", "\0", "\ud83d", "?!", "'", "_", "a'"})
  void textWithoutWordsBreaksNothing(String text) {
    memories.note(text);
    memories.note("kayak " + text);

    assertThat(memories.texts(text)).isEmpty();
    assertThat(memories.recall("kayak " + text).hits().get(0).score()).isFinite();
  }

  @Test
  void aHitsSignalsAndBoostsExplainItsScore() {
    memories.note("The kayak is green.");

    Hit hit = memories.recall("kayak").hits().get(0);

    double log = hit.signals().values().stream().mapToDouble(x -> x).sum();
    assertThat(hit.signals()).containsKey("same words");
    assertThat(hit.boosts()).containsKeys("recency", "importance", "frequency");
    assertThat(hit.score()).isCloseTo(Math.exp(log) * hit.boost(), within(1e-6));
  }

  @Test
  void aScorerReordersAndDrops() {
    List.of("kayak", "kayak trip to the lake", "kayak paddle").forEach(memories::note);
    memories.scorer = c -> c.memory().text().length() - 5;

    assertThat(memories.texts("kayak")).containsExactly("kayak trip to the lake", "kayak paddle");
  }

  @Test
  void rewordingsShareASlotButOtherValuesAndDenialsDoNot() {
    List.of(
            "Keep the answers short!",
            "please keep answers short",
            "Don't keep the answers short",
            "Keep the answers long")
        .forEach(memories::note);

    assertThat(memories.texts("keep answers"))
        .hasSize(3)
        .contains("Don't keep the answers short", "Keep the answers long");
  }

  @Test
  void episodesThatDifferInOneSmallWordAreNoDuplicates() {
    List.of("Turn the heating on", "Turn the heating off").forEach(memories::note);

    assertThat(memories.texts("heating")).hasSize(2);
  }

  @Test
  void longEpisodesThatDifferOnlyInCaseAreDuplicates() {
    String report = "The boiler was serviced and the pressure checked. ".repeat(20);
    List.of(report, report.toUpperCase(Locale.ROOT)).forEach(memories::note);

    assertThat(memories.texts("boiler")).hasSize(1);
  }

  @Test
  void aWeakerMatchIsFoundBehindHundredsOfHiddenOnes() {
    memories.note("The boiler in the cellar of the old house was serviced in spring.");
    for (int i = 0; i < 300; i++) {
      memories.hidden.add(memories.note("Boiler " + i));
    }

    assertThat(memories.texts("boiler")).singleElement().asString().contains("cellar");
  }

  @Test
  void factsAreStillFoundOnceMostOfTheirTableIsErased() {
    memories.fact("car", "The user drives a Volvo.", false);
    memories.fact("pet", "The user has a parrot.", false);
    memories.fact("hobby", "The user likes to cook.", false);
    memories.index.remove(List.of(1L, 2L));

    assertThat(memories.recall("What can I cook?").facts())
        .extracting(SemanticFact::key)
        .containsExactly("hobby");
    assertThat(memories.recall("parrot").facts()).isEmpty();
  }

  @Test
  void aFactThatTheApplicationAddedBringsNoOtherValuesOfItsKey() {
    memories.fact("owns", "The user owns a violin.", false);
    memories.fact("owns", "The user owns a kite.", false);

    assertThat(memories.recall("How do I tune a violin?").facts())
        .extracting(SemanticFact::text)
        .containsExactly("The user owns a violin.");
  }

  @Test
  void pinnedFactsComeFirstAndUnrelatedOnesNotAtAll() {
    memories.fact("hobby", "The user likes to cook.", false);
    memories.fact("theme", "The user likes dark mode.", false);
    memories.fact("allergy", "The user is allergic to peanuts.", true);

    assertThat(memories.recall("What can I cook tonight?").facts())
        .extracting(SemanticFact::key)
        .containsExactly("allergy", "hobby");
  }

  @Test
  void reachLimitsEpisodesFromOtherConversationsOnly() {
    for (int i = 0; i < 3; i++) {
      memories.add("now", Role.USER, "kayak now " + i);
      memories.note("kayak then " + i);
    }
    memories.asker = Memories.ANN.conversation("now");
    memories.profile = memories.profile.reach(1);

    assertThat(memories.texts("kayak")).hasSize(4).filteredOn(t -> t.contains("then")).hasSize(1);
  }

  @Test
  void aLongRunLeavesRoomForEarlierRuns() {
    memories.note("An earlier try with the kayak");
    for (int i = 0; i < 40; i++) {
      memories.add("now", Role.TOOL, "kayak " + i);
    }
    memories.asker = Memories.ANN.conversation("now");
    memories.profile = RecallProfile.agent();

    assertThat(memories.texts("kayak")).hasSize(15).endsWith("An earlier try with the kayak");
  }

  @Test
  void aHiddenCrowdDoesNotPushAVisibleEpisodeOffTheShortlist() {
    memories.note("Somewhere among my many boats is a kayak.");
    for (int i = 0; i < 500; i++) {
      memories.hidden.add(memories.note("kayak " + i));
    }

    assertThat(memories.texts("kayak"))
        .containsExactly("Somewhere among my many boats is a kayak.");
  }

  @Test
  void removedEpisodesLeaveTheResultsTheirNeighboursAndTheWeight() {
    Episode first = memories.add("c", Role.USER, "Where is the kayak?");
    Episode wrong = memories.add("c", Role.ASSISTANT, "In the attic.");
    Episode last = memories.add("c", Role.USER, "Goodbye");
    List<Long> filler = new ArrayList<>();
    for (int i = 0; i < 200; i++) {
      filler.add(memories.note("filler " + i).serial());
    }
    long full = memories.index.weight();

    memories.index.remove(List.of(wrong.serial()));
    assertThat(memories.texts("attic")).isEmpty();
    assertThat(memories.recall("kayak").hits().get(0).surrounding()).containsExactly(last);

    Episode right = memories.add("c", Role.ASSISTANT, "In the shed.", wrong.place());
    memories.index.remove(filler);
    Hit hit =
        memories.recall("shed").hits().stream()
            .filter(h -> h.memory().equals(right))
            .findAny()
            .get();
    assertThat(hit.surrounding()).containsExactly(first, last);
    assertThat(memories.index.weight()).isLessThan(full / 10);
  }
}
