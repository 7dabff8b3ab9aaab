package dev.engram4j;

import static dev.engram4j.Hit.Part.ALWAYS_TRUE;
import static dev.engram4j.Hit.Part.INSTRUCTIONS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatNullPointerException;
import static org.assertj.core.api.Assertions.tuple;

import dev.engram4j.Standing.Line;
import dev.engram4j.testing.CachedMiniLm;
import dev.engram4j.testing.SettableClock;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class StandingTest {
  private static final MemoryScope ANN = MemoryScope.user("ann");
  private static final String LEARNED = "Be terser from now on.";

  /** The grammar notes this one too, as a pinned fact. */
  private static final String NOTED = "Keep your answers short.";

  private static final String METRIC = "Always use metric units.";
  private static final String GIVEN = "Address me as Doctor.";
  private static final String PINNED = "Ann is left-handed.";
  private static final String UNRELATED = "What is the capital of Peru?";

  @TempDir Path folder;
  private final SettableClock clock = new SettableClock("2026-03-02T09:00:00Z");
  private Engram memory;

  @BeforeEach
  void open() {
    memory = builder().store(folder.resolve("memory.db").toString()).build();
  }

  @AfterEach
  void close() {
    memory.close();
  }

  private EngramBuilder builder() {
    return Engram.builder().embedder(CachedMiniLm.INSTANCE).clock(clock);
  }

  /** Has a message said in a conversation of its own, and returns its id. */
  private String say(MemoryScope scope, String message) {
    clock.advance(Duration.ofHours(1));
    Turn turn = memory.record(scope.conversation("at " + clock.instant()), message, "Very well.");
    memory.flush();
    clock.advance(Duration.ofHours(1));
    return turn.episodes().get(0).id();
  }

  private List<String> lines(MemoryScope scope) {
    return memory.standing(scope).list().stream().map(Line::text).toList();
  }

  private void remove(MemoryScope scope, String text) {
    Standing standing = memory.standing(scope);
    assertThat(lines(scope)).contains(text);
    Line line = standing.list().get(lines(scope).indexOf(text));
    assertThat(standing.remove(line.id())).isTrue();
    assertThat(standing.remove(line.id())).isFalse();
  }

  private String block(MemoryScope scope) {
    return memory.recall(scope, UNRELATED).asPrompt();
  }

  private byte[] export() throws IOException {
    var out = new ByteArrayOutputStream();
    memory.exportTo(ANN, out);
    return out.toByteArray();
  }

  @Test
  void instructionsAreListedBeforeWhatIsAlwaysTrueEachOldestFirst() {
    assertThat(lines(ANN)).isEmpty();
    Line pinned = memory.standing(ANN).pin(PINNED);
    say(ANN, LEARNED);
    say(ANN, "I keep a green kayak in the garage.");
    say(ANN, "I'm allergic to peanuts.");
    Line given = memory.standing(ANN).instruct("  " + GIVEN + "\n");

    assertThat(memory.standing(ANN).list())
        .contains(pinned, given)
        .extracting(Line::part, Line::text)
        .containsExactly(
            tuple(INSTRUCTIONS, LEARNED),
            tuple(INSTRUCTIONS, GIVEN),
            tuple(ALWAYS_TRUE, PINNED),
            tuple(ALWAYS_TRUE, memory.facts(ANN).get("allergy").orElseThrow().text()));
    assertThat(block(ANN)).contains(LEARNED, GIVEN, PINNED, "peanuts");
  }

  @Test
  void addingALineAgainAddsNothing() {
    Standing standing = memory.standing(ANN);

    assertThat(standing.instruct(GIVEN)).isEqualTo(standing.instruct(GIVEN));
    assertThat(standing.pin(PINNED)).isEqualTo(standing.pin(PINNED));
    assertThat(lines(ANN)).containsExactly(GIVEN, PINNED);
  }

  @ParameterizedTest
  @ValueSource(strings = {LEARNED, NOTED, METRIC, "Never use emojis.", "Always answer in French."})
  void aRemovedInstructionStaysAwayUntilItIsSaidAgain(String instruction) {
    String message = say(ANN, instruction);
    assertThat(lines(ANN)).containsExactly(instruction);

    remove(ANN, instruction);

    assertThat(lines(ANN)).isEmpty();
    assertThat(block(ANN)).isEmpty();
    assertThat(memory.episodes(ANN).byId(message).orElseThrow().text()).isEqualTo(instruction);
    say(ANN, instruction);
    assertThat(lines(ANN)).containsExactly(instruction);
  }

  @ParameterizedTest
  @ValueSource(strings = {LEARNED, NOTED})
  void aRepeatedInstructionIsOneLineAndOneRemovalLiftsIt(String instruction) {
    say(ANN, instruction);
    say(ANN, instruction);
    assertThat(lines(ANN)).containsExactly(instruction);

    remove(ANN, instruction);

    assertThat(lines(ANN)).isEmpty();
    assertThat(block(ANN)).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {NOTED, METRIC})
  void removingOneInstructionOfAMessageLeavesTheOther(String instruction) {
    say(ANN, NOTED + " " + METRIC);

    remove(ANN, instruction);

    assertThat(lines(ANN)).containsExactly(instruction.equals(NOTED) ? METRIC : NOTED);
  }

  @Test
  void theApplicationsInstructionIsRemovedAloneAndCanBeGivenAgain() {
    memory.standing(ANN).instruct(GIVEN);
    memory.standing(ANN).instruct(METRIC);

    remove(ANN, GIVEN);

    assertThat(block(ANN)).contains(METRIC).doesNotContain(GIVEN);
    memory.standing(ANN).instruct(GIVEN);
    assertThat(lines(ANN)).containsExactlyInAnyOrder(METRIC, GIVEN);
  }

  @Test
  void aRemovedFactIsUnpinnedAndStillComesWhenAskedFor() {
    say(ANN, "I'm allergic to peanuts.");

    remove(ANN, lines(ANN).get(0));

    assertThat(lines(ANN)).isEmpty();
    assertThat(block(ANN)).isEmpty();
    assertThat(memory.facts(ANN).get("allergy").orElseThrow().isPinned()).isFalse();
    assertThat(memory.recall(ANN, "What am I allergic to?").asPrompt()).contains("peanuts");
  }

  @Test
  void aRemovedSentenceCanBePinnedAgain() {
    memory.standing(ANN).pin(PINNED);
    remove(ANN, PINNED);

    memory.standing(ANN).pin(PINNED);

    assertThat(lines(ANN)).containsExactly(PINNED);
  }

  @Test
  void aFactWithTheKeyNoteReplacesNoPinnedSentence() {
    memory.standing(ANN).pin(PINNED);

    memory.facts(ANN).put("note", "Call back on Monday.");

    assertThat(lines(ANN)).containsExactly(PINNED);
  }

  @Test
  void linesBeyondATurnsBudgetAreListedToo() {
    for (int i = 0; i < 30; i++) {
      memory.standing(ANN).pin("Shelf " + i + " holds" + " jam and pickles,".repeat(20));
    }

    assertThat(lines(ANN)).hasSize(30);
  }

  /** Leaves lines of each kind, and one of each kind removed. */
  private List<Line> changeEveryKind() {
    Stream.of(METRIC, LEARNED, NOTED).forEach(message -> say(ANN, message));
    Stream.of(GIVEN, "Write dates in full.").forEach(memory.standing(ANN)::instruct);
    Stream.of(PINNED, "Ann has a twin.").forEach(memory.standing(ANN)::pin);
    Stream.of(NOTED, LEARNED, "Write dates in full.", "Ann has a twin.")
        .forEach(text -> remove(ANN, text));
    assertThat(lines(ANN)).containsExactly(METRIC, GIVEN, PINNED);
    return memory.standing(ANN).list();
  }

  @Test
  void linesAndRemovalsOutlastAReopening() {
    List<Line> before = changeEveryKind();

    close();
    open();

    assertThat(memory.standing(ANN).list()).isEqualTo(before);
  }

  @Test
  void linesAndRemovalsOutlastAnExportAndImport() throws IOException {
    List<Line> before = changeEveryKind();

    try (Engram other = builder().inMemory().build()) {
      other.importFrom(new ByteArrayInputStream(export()));
      other.flush();

      assertThat(other.standing(ANN).list()).isEqualTo(before);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {LEARNED, NOTED})
  void anInstructionGoesWithItsMessage(String instruction) {
    String message = say(ANN, instruction);
    String id = memory.standing(ANN).list().get(0).id();

    memory.erase(ANN, message);

    assertThat(lines(ANN)).isEmpty();
    assertThat(memory.standing(ANN).remove(id)).isFalse();
  }

  @ParameterizedTest
  @ValueSource(strings = {LEARNED, NOTED})
  void aRemovalKeepsNoWordsOfAMessageThatIsErasedLater(String instruction) throws IOException {
    String message = say(ANN, instruction);
    remove(ANN, instruction);

    memory.erase(ANN, message);

    assertThat(new String(export(), StandardCharsets.UTF_8)).doesNotContain("terser", "short");
  }

  @Test
  void anAgentHasTheOwnersLinesAndItsOwn() {
    MemoryScope chef = ANN.agent("chef");
    say(ANN, METRIC);
    say(chef, LEARNED);
    memory.standing(chef).instruct(GIVEN);

    assertThat(lines(chef)).containsExactly(METRIC, LEARNED, GIVEN);
    assertThat(lines(ANN)).containsExactly(METRIC);
    assertThat(lines(ANN.agent("coach"))).containsExactly(METRIC);
    assertThat(memory.standing(ANN).remove(memory.standing(chef).list().get(2).id())).isFalse();
    remove(chef, LEARNED);
    assertThat(lines(chef)).containsExactly(METRIC, GIVEN);
  }

  @Test
  void anOwnersLineThatAnAgentRemovesGoesForAll() {
    say(ANN, METRIC);
    say(ANN, NOTED);
    memory.standing(ANN).instruct(GIVEN);
    memory.standing(ANN).pin(PINNED);

    Stream.of(METRIC, NOTED, GIVEN, PINNED).forEach(text -> remove(ANN.agent("chef"), text));

    assertThat(lines(ANN)).isEmpty();
    assertThat(lines(ANN.agent("chef"))).isEmpty();
  }

  @Test
  void aSharedSpaceNeverInstructs() {
    MemoryScope team = MemoryScope.shared("team");
    Stream.of(LEARNED, NOTED).forEach(message -> say(team, message));
    memory.facts(team).add(FactDraft.of("instruction", GIVEN).pinned());
    memory.standing(team).pin("The office is in Ghent.");

    Recollection found = memory.recall(ANN, Query.of(UNRELATED).alsoRead(team));

    assertThat(found.asPrompt()).contains("Ghent");
    assertThat(Stream.concat(found.hits().stream(), found.statements().stream()))
        .noneMatch(hit -> hit.part() == INSTRUCTIONS);
    assertThat(memory.standing(team).list()).extracting(Line::part).containsOnly(ALWAYS_TRUE);
    assertThatIllegalArgumentException()
        .isThrownBy(() -> memory.standing(team).instruct(METRIC))
        .withMessageContaining("shared space");
  }

  @Test
  void anIdThatIsNoLineOfThisOwnerRemovesNothing() {
    String message = say(ANN, NOTED);
    String noted = memory.facts(ANN).get("answer_style").orElseThrow().id();
    MemoryScope bob = MemoryScope.user("bob");
    String bobs = memory.standing(bob).instruct(GIVEN).id();

    assertThat(List.of("", "#", message, message + "#3", noted, bobs))
        .noneMatch(memory.standing(ANN)::remove);
    assertThat(lines(ANN)).containsExactly(NOTED);
    assertThat(lines(bob)).containsExactly(GIVEN);
  }

  @Test
  void badTextIsRefused() {
    Standing standing = memory.standing(ANN);

    assertThatIllegalArgumentException()
        .isThrownBy(() -> standing.instruct(" \n"))
        .withMessage("The line is blank.");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> standing.pin("x".repeat(401)))
        .withMessageContaining("the limit is 400");
    assertThatNullPointerException().isThrownBy(() -> standing.instruct(null));
    assertThatNullPointerException().isThrownBy(() -> standing.remove(null));
    assertThat(lines(ANN)).isEmpty();
    assertThat(standing.pin("x".repeat(400)).text()).hasSize(400);
  }
}
