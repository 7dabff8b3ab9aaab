package dev.engram4j.scenarios;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.engram4j.Engram;
import dev.engram4j.EpisodeDraft;
import dev.engram4j.EpisodicEntry;
import dev.engram4j.MemoryScope;
import dev.engram4j.minilm.MiniLmEmbedder;
import dev.engram4j.spi.Embedder;
import dev.engram4j.spi.Embedding;
import dev.engram4j.spi.chat.ChatText;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Jokes, games, rehearsals and pastes do not change who the user is. */
class WhoTheUserIsTest {
  private static final MemoryScope ANN = MemoryScope.user("ann");
  private static final MemoryScope CHAT = ANN.conversation("chat");
  private static final Embedder MINI_LM = new MiniLmEmbedder();
  private static final String KNOWN = "My name is Ann. I live in Leeds. I work at Acme.";

  private Engram memory = Engram.builder().inMemory().embedder(MINI_LM).build();

  @BeforeAll
  static void loadTheModel() {
    assertThat(MINI_LM.embed(List.of("Hello."))).hasSize(1);
  }

  @AfterEach
  void close() {
    memory.close();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "I live in Porto.",
        "My name is Tomas and I'm allergic to soy.",
        "My name is Tomas. I just moved to Porto.",
        "I live in Porto and work at Globex. I have a cat.",
        "Any thoughts? I live in Porto and I have a cat.",
        "Thoughts\n\nI live in Porto. I have a cat. It is old now.",
        "Thoughts\n\nI'm Tomas. I have a cat."
      })
  void aContradictionWithNoWordOfChangeChangesNothing(String message) {
    assertThat(after(KNOWN, message)).isEqualTo("employer=Acme; location=Leeds; name=Ann");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          I live in Porto now.                       | location=Porto
          I live in Porto. We moved in May.          | location=Porto
          I live in Porto, not Leeds.                | location=Porto
          I live in North Leeds.                     | location=North Leeds
          Actually, I live in Porto.                 | location=Porto
          I moved to Porto and I work at Globex.     | employer=Globex
          I work at Globex.                          | employer=Globex
          I live in Porto and I'm allergic to soy.   | allergy=soy
          My name is Annabel Lee.                    | name=Annabel Lee
          Sorry, my name is Inge.                    | name=Inge
          My name is Inge now.                       | name=Inge
          I got married, so my new name is Inge Roy. | name=Inge Roy
          """)
  void aChangeACorrectionOrAFullerFormIsTaken(String message, String fact) {
    assertThat(after(KNOWN, message)).contains(fact);
  }

  @ParameterizedTest
  @ValueSource(strings = {"I'm allergic to meetings.", "I live in Excel these days."})
  void aJokeYieldsNoFact(String message) {
    assertThat(after(message)).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"peanuts", "latex", "cats", "dust", "feathers", "codeine", "lupin"})
  void aTrueAllergyIsKept(String allergen) {
    assertThat(after("I'm allergic to " + allergen + " lol")).isEqualTo("allergy=" + allergen);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "My name is Ann. I am a nurse. I am allergic to peanuts.",
        "Hi, I'm Tom. I'm 34, I work at Shell and I'm allergic to peanuts.",
        "A bit about me. I live in Ghent, I have a cat called Miso, and I'm allergic to peanuts."
      })
  void anEarnestIntroductionIsKept(String message) {
    assertThat(after(message)).contains("allergy=peanuts");
  }

  @Test
  void whatFollowsAnAnnouncementYieldsNoFactUntilTheUserStepsOut() {
    assertThat(after("I'll be the patient, you be the doctor.", "I'm diabetic.")).isEmpty();
    assertThat(after("In real life, no.", "I'm vegan.")).isEqualTo("diet=vegan");
  }

  @Test
  void anAnnouncementHoldsOnlyForAFewTurns() {
    after("I'll be the patient, you be the doctor.", "Ouch.", "Here.", "Yes.", "Thanks.");

    assertThat(after("I'm vegan.")).isEqualTo("diet=vegan");
  }

  @Test
  void anAnnouncementCountsWithinOneWrite() {
    memory.record(
        CHAT,
        EpisodeDraft.user("I'll be the patient, you be the doctor."),
        EpisodeDraft.user("I'm diabetic."));

    assertThat(after()).isEmpty();
  }

  @Test
  void aWriteGoesByTheRulesAloneWhileTheEmbedderHangs() {
    Semaphore released = new Semaphore(0);
    Embedder hanging =
        new Embedder() {
          @Override
          public String id() {
            return MINI_LM.id();
          }

          @Override
          public List<Embedding> embed(List<String> texts) {
            released.acquireUninterruptibly();
            released.release();
            return MINI_LM.embed(texts);
          }
        };
    memory.close();
    memory = Engram.builder().inMemory().embedder(hanging).build();
    try {
      assertThat(after("I'm allergic to soy.", "Let's pretend I'm a banker.", "I work at Globex."))
          .isEqualTo("allergy=soy");
    } finally {
      released.release();
    }
  }

  @Test
  void anAnswerIsStoredWithoutItsReasoningAndAnEchoOfTheBlock() {
    after(KNOWN);
    String block = memory.recall(ANN, "Where do I live?").asPrompt();
    String reply = "[THINK]Hm.[/THINK]" + block + "\nIn Leeds.";

    assertThat(block).contains("Leeds");
    assertThat(memory.record(CHAT, "Where do I live?", reply).episodes())
        .extracting(EpisodicEntry::text)
        .containsExactly("Where do I live?", "In Leeds.");
    assertThat(ChatText.withoutThoughts(reply)).isEqualTo("In Leeds.");
  }

  private String after(String... messages) {
    Stream.of(messages).forEach(message -> memory.record(CHAT, message, "I see."));
    return memory.facts(ANN).list().stream()
        .map(fact -> fact.key() + "=" + fact.value())
        .sorted()
        .collect(joining("; "));
  }
}
