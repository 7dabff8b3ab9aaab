package dev.engram4j.scenarios;

import static org.assertj.core.api.Assertions.assertThat;

import dev.engram4j.Engram;
import dev.engram4j.EpisodeDraft;
import dev.engram4j.EpisodeKind;
import dev.engram4j.EpisodicEntry;
import dev.engram4j.Hit;
import dev.engram4j.MemoryScope;
import dev.engram4j.Query;
import dev.engram4j.RecallProfile;
import dev.engram4j.Recollection;
import dev.engram4j.Scorer;
import dev.engram4j.Standing;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The examples of docs/recall.md and docs/requests.md. */
class RecallManualTest extends RecallFixture {
  private final MemoryScope ann = ANN;

  @Test
  void aQueryFiltersAndOverridesTheProfile() {
    memory.record(
        ann, EpisodeDraft.user("We decided on JWT for auth.").metadata("project", "shop"));
    memory.record(
        ann, EpisodeDraft.user("We decided on SAML for auth.").metadata("project", "crm"));

    Recollection found =
        memory.recall(
            MemoryScope.user("ann"),
            Query.of("What did we decide about auth?")
                .ofKind(EpisodeKind.DECISION)
                .withMetadata("project", "shop")
                .profile(RecallProfile.chatbot().limit(10).halfLife(Duration.ofDays(14))));

    assertThat(texts(found)).containsExactly("We decided on JWT for auth.");
  }

  @Test
  void aRequestAndTheOverviewBringAStatement() {
    memory.record(ann.conversation("monday"), "Being coeliac makes eating out a pain.", "It does.");

    Recollection found = memory.recall(ann.conversation("friday"), "Suggest a recipe for tonight");
    String sentence = found.statements().get(0).passage();
    String everything = memory.overview(ann).asPrompt();

    assertThat(sentence).isEqualTo("Being coeliac makes eating out a pain.");
    assertThat(everything).contains(sentence);
  }

  @Test
  void theStandingPartIsListedAndChanged() {
    MemoryScope ann = MemoryScope.user("ann");

    Standing standing = memory.standing(ann);
    Standing.Line metric = standing.instruct("Always use metric units.");
    standing.pin("Ann is left-handed.");

    List<Standing.Line> lines = standing.list(); // each with its id, part, text and time
    standing.remove(metric.id());

    assertThat(lines)
        .extracting(Standing.Line::text)
        .containsExactly("Always use metric units.", "Ann is left-handed.");
    assertThat(memory.recall(ann, "hi").asPrompt())
        .contains("left-handed")
        .doesNotContain("metric");
  }

  @Test
  void aCustomScorerPrefersVerifiedEpisodes() {
    Scorer verifiedFirst =
        candidate ->
            candidate.memory() instanceof EpisodicEntry e && e.metadata().containsKey("verified")
                ? 10 * Scorer.DEFAULT.score(candidate)
                : Scorer.DEFAULT.score(candidate);
    try (Engram memory = Engram.builder().inMemory().scorer(verifiedFirst).build()) {
      memory.record(
          ann, EpisodeDraft.event("The office opens at nine.").metadata("verified", "yes"));
      memory.record(ann, EpisodeDraft.event("The office opens at ten."));
      memory.flush();

      Hit first = memory.recall(ann, "When does the office open?").hits().get(0);

      assertThat(first.memory().text()).contains("nine");
      assertThat(first.score()).isGreaterThan(9 * first.relevance() * first.boost());
    }
  }
}
