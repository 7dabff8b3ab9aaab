package dev.engram4j;

import static dev.engram4j.SemanticFact.Status.CURRENT;
import static dev.engram4j.SemanticFact.Status.EXPIRED;
import static dev.engram4j.SemanticFact.Status.RETRACTED;
import static dev.engram4j.SemanticFact.Status.SUPERSEDED;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.tuple;

import java.io.File;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.function.Function;
import org.junit.jupiter.api.Test;

class FactsTest extends OnSqlite {
  @Test
  void erasingFindsAMessageAndItsFactsWhereverEarlierErasuresHaveRestatedThem() {
    Turn turn =
        memory.record(
            ANN,
            EpisodeDraft.user("First."),
            EpisodeDraft.user("Second."),
            EpisodeDraft.user("I live in Ghent."));
    memory.erase(ANN, turn.episodes().get(0).id());
    memory.erase(ANN, turn.episodes().get(1).id());
    restart();
    assertThat(memory.facts(ANN).list()).hasSize(1);

    memory.erase(ANN, turn.episodes().get(2).id());

    restart();
    assertThat(memory.facts(ANN).history()).isEmpty();
    assertThat(new File(location())).content(ISO_8859_1).doesNotContain("Ghent");
  }

  @Test
  void putReplacesAndAddAccumulates() {
    facts().put("Email", "a@example.org");
    facts().put("email", "b@example.org");
    facts().add("allergy", "peanuts");
    facts().add("allergy", "bees");
    facts().add("allergy", "Peanuts");
    restart();

    assertThat(facts().history("email"))
        .extracting(SemanticFact::value, SemanticFact::status)
        .containsExactly(tuple("a@example.org", SUPERSEDED), tuple("b@example.org", CURRENT));
    assertThat(facts().getAll("allergy")).hasSize(2);
    assertThat(memory.recall(ANN, "What is my email?").asPrompt())
        .contains("b@example.org")
        .doesNotContain("a@example.org");
  }

  @Test
  void oneRecallAfterAnotherFollowsTheClockTheReaderAndEachChange() {
    MemoryScope cook = ANN.agent("cook");
    memory.facts(cook).put(FactDraft.of("oven", "gas").pinned());
    facts()
        .put(FactDraft.of("diet", "fasting").pinned().expiresAt(clock.instant().plusSeconds(60)));
    Function<MemoryScope, List<String>> keys =
        reader -> memory.recall(reader, "Hello").facts().stream().map(SemanticFact::key).toList();

    assertThat(keys.apply(cook)).containsExactlyInAnyOrder("oven", "diet");
    assertThat(keys.apply(ANN)).containsExactly("diet");
    assertThat(memory.recall(ANN, Query.of("Hello").allAgents()).facts()).hasSize(2);
    assertThat(keys.apply(ANN)).containsExactly("diet");
    clock.advance(Duration.ofSeconds(60));
    assertThat(keys.apply(ANN)).isEmpty();
    clock.advance(Duration.ofSeconds(-1));
    assertThat(keys.apply(ANN)).containsExactly("diet");
    memory.erase(ANN, facts().get("diet").orElseThrow().id());
    assertThat(keys.apply(ANN)).isEmpty();
    facts().put(FactDraft.of("allergy", "bees").pinned());
    assertThat(keys.apply(ANN)).containsExactly("allergy");
  }

  @Test
  void theLaterWriteWinsEvenIfTheClockStepsBack() {
    facts().put("city", "Oslo");
    clock.advance(Duration.ofDays(-1));
    facts().put("city", "Bergen");

    assertThat(facts().list()).extracting(SemanticFact::value).containsExactly("Bergen");
  }

  @Test
  void aBackdatedValueTakesItsPlaceInHistory() {
    facts().put("style", "terse");
    facts().put(FactDraft.of("style", "verbose").validFrom(Instant.parse("2026-01-10T00:00:00Z")));

    assertThat(facts().get("style").map(SemanticFact::value)).contains("terse");
    assertThat(
            facts()
                .asOf(Instant.parse("2026-02-01T00:00:00Z"))
                .get("style")
                .map(SemanticFact::value))
        .contains("verbose");
    assertThat(facts().asOf(Instant.parse("2026-01-01T00:00:00Z")).history()).isEmpty();
    assertThat(
            memory.recall(ANN, Query.of("style").at(Instant.parse("2026-02-01T00:00:00Z"))).facts())
        .extracting(SemanticFact::value, SemanticFact::status)
        .containsExactly(tuple("verbose", CURRENT));
    assertThatIllegalStateException()
        .isThrownBy(() -> facts().asOf(Instant.EPOCH).put("style", "odd"));
    assertThatIllegalArgumentException()
        .isThrownBy(
            () ->
                facts().put(FactDraft.of("style", "x").validFrom(clock.instant().plusSeconds(60))))
        .withMessageContaining("future");
  }

  @Test
  void repeatingAWriteChangesNothingButReturningToAnOldValueDoes() {
    SemanticFact first = facts().put("city", "Oslo");
    clock.advance(Duration.ofHours(1));
    assertThat(facts().put("city", "Oslo")).isEqualTo(first);

    facts().put("city", "Bergen");
    facts().put("city", "Oslo");
    assertThat(facts().history("city"))
        .extracting(SemanticFact::status)
        .containsExactly(SUPERSEDED, SUPERSEDED, CURRENT);
  }

  @Test
  void factsEndByExpiryAndRetraction() {
    facts()
        .put(FactDraft.of("hotel", "Astoria").expiresAt(clock.instant().plus(Duration.ofDays(2))));
    facts().add("sport", "jogging");
    facts().add("sport", "chess");
    clock.advance(Duration.ofDays(3));

    assertThat(facts().retract("sport", "Jogging")).isTrue();
    assertThat(facts().retract("sport", "jogging")).isFalse();
    assertThat(facts().history())
        .extracting(SemanticFact::value, SemanticFact::status)
        .containsExactly(
            tuple("Astoria", EXPIRED), tuple("jogging", RETRACTED), tuple("chess", CURRENT));
  }

  @Test
  void correctingOneValueKeepsItsPinAndTheOtherValues() {
    String id = facts().add("allergy", "peanut butter").id();
    facts().add("allergy", "bees");
    assertThat(facts().pin(id, true).isPinned()).isTrue();

    assertThat(facts().correct(id, "peanuts").isPinned()).isTrue();
    assertThat(facts().getAll("allergy"))
        .extracting(SemanticFact::value)
        .containsExactly("bees", "peanuts");
    assertThatIllegalArgumentException().isThrownBy(() -> facts().correct(id, "again"));
  }

  @Test
  void subjectsAndAgentsKeepTheirOwnValues() {
    facts().put("city", "Oslo");
    facts().about("Sister").put("city", "Rome");
    memory.facts(ANN.agent("travel")).put("city", "Paris");

    assertThat(facts().list()).extracting(SemanticFact::value).containsExactly("Oslo", "Rome");
    assertThat(facts().about("sister").list())
        .extracting(SemanticFact::value)
        .containsExactly("Rome");
    assertThat(memory.facts(ANN.agent("travel")).getAll("city"))
        .extracting(SemanticFact::value)
        .containsExactly("Paris");
  }

  @Test
  void lineageLeadsBackToTheEpisodes() {
    EpisodicEntry said = memory.record(ANN, EpisodeDraft.event("Signed form 7")).episodes().get(0);
    SemanticFact fact =
        facts().put(FactDraft.of("consent", "given").episodeIds(List.of(said.id())).source("crm"));

    assertThat(facts().lineage(fact.id())).containsExactly(said);
    assertThat(fact.source()).contains("crm");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> facts().put(FactDraft.of("k", "v").episodeIds(List.of("nowhere"))))
        .withMessageContaining("nowhere");
  }

  private Facts facts() {
    return memory.facts(ANN);
  }
}
