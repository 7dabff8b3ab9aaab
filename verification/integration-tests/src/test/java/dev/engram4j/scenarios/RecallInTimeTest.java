package dev.engram4j.scenarios;

import static org.assertj.core.api.Assertions.assertThat;

import dev.engram4j.EpisodeDraft;
import dev.engram4j.EpisodeKind;
import dev.engram4j.MemoryScope;
import dev.engram4j.Query;
import dev.engram4j.RecallProfile;
import dev.engram4j.Recollection;
import dev.engram4j.Role;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RecallInTimeTest extends RecallFixture {
  private static final List<String> CHORES =
      List.of(
          "List the open tickets",
          "Read the changelog",
          "Count the rows",
          "Ping the cache",
          "Print the date");

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "We decided to use session cookies for auth. | We decided to use JWT tokens for auth.",
        "We decided to use JWT tokens for auth. | We decided to use session cookies for auth.",
        "We decided that auth uses API keys. | Decision on auth: we go with OAuth through Keycloak.",
        "For auth we chose basic passwords. | For auth we settled on passkeys."
      })
  void theNewerOfTwoLikeDecisionsComesFirstUnlessTheOlderOnesMonthIsNamed(
      String old, String fresh) {
    chatAboutOtherThings();
    chat(said(182, old), "Noted.");
    chat(said(4, fresh), "Noted.");

    assertThat(usersTexts(recall("What did we decide about auth?"))).startsWith(fresh, old);
    assertThat(usersTexts(recall("What did we decide about auth in December?"))).startsWith(old);
  }

  @Test
  void lastTuesdayIsResolvedInTheUsersZone() {
    chatAboutOtherThings();
    chat(
        EpisodeDraft.user("How do I descale a kettle?").time(Instant.parse("2025-06-09T20:00:00Z")),
        "With vinegar.");
    chat(
        EpisodeDraft.user("Who painted Guernica?").time(Instant.parse("2025-06-10T20:00:00Z")),
        "Picasso.");
    Query query = Query.of("What did I ask you last Tuesday?");

    assertThat(usersTexts(recall(TODAY, query))).containsExactly("Who painted Guernica?");
    assertThat(usersTexts(recall(TODAY, query.zone(ZoneId.of("Asia/Tokyo")))))
        .containsExactly("How do I descale a kettle?");
  }

  @Test
  void lastTimeIsTheLatestOtherConversation() {
    chatAboutOtherThings();
    memory.record(TODAY, "Hello again", "Hello!");

    assertThat(usersTexts(recall("What did we talk about last time?")))
        .containsExactly("The tomatoes on my balcony have yellow leaves.");
  }

  @Test
  void anAgentsStepOfThisRunOutranksALikeOneOfAnEarlierRun() {
    step(run(1), 30, "Run the database migration", "Migration finished");
    CHORES.forEach(chore -> step(run(2), 20, chore, "Done"));
    CHORES.forEach(chore -> step(run(3), 10, chore, "Done"));
    step(run(4), 0, "Check the disk", "Done");
    step(run(4), 0, "Run the database migration for billing", "Migration finished");
    CHORES.forEach(chore -> step(run(4), 0, chore, "Done"));

    Recollection found =
        recall(run(4), Query.of("database migration").profile(RecallProfile.agent()));

    assertThat(texts(found))
        .containsSubsequence(
            "Run the database migration for billing", "Run the database migration");
  }

  @Test
  void askingWhetherThisWasTriedFindsTheEarlierAttemptWithItsOutcome() {
    step(run(1), 3_000, "Restart the payment service to clear the queue", "Failed: lock timeout");
    CHORES.forEach(chore -> step(run(2), 1_000, chore, "Done"));
    memory.record(run(3), EpisodeDraft.assistant("I plan to restart the payment service."));

    Query query = Query.of("Have we tried this before?").profile(RecallProfile.agent());

    assertThat(recall(run(3), query).asPrompt())
        .containsSubsequence("to clear the queue", "Failed: lock timeout")
        .doesNotContain("changelog");
  }

  @Test
  void anEpisodeOfTheCurrentTopicComesFirst() {
    step(run(1).topic("billing"), 5, "Run the tests of module A", "Done");
    step(run(1).topic("search"), 5, "Run the tests of module B", "Done");
    Query query = Query.of("run the tests").profile(RecallProfile.agent());

    assertThat(texts(recall(run(1).topic("billing"), query)).get(0)).endsWith("A");
    assertThat(texts(recall(run(1).topic("search"), query)).get(0)).endsWith("B");
  }

  private static MemoryScope run(int number) {
    return ANN.agent("operator").conversation("run " + number);
  }

  private void step(MemoryScope run, int minutesAgo, String call, String outcome) {
    Instant time = NOW.minus(Duration.ofMinutes(minutesAgo));
    memory.record(
        run,
        EpisodeDraft.assistant(call).kind(EpisodeKind.TOOL_CALL).time(time),
        EpisodeDraft.of(Role.TOOL, outcome).time(time));
  }
}
