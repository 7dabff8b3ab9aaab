package dev.engram4j.scenarios;

import static org.assertj.core.api.Assertions.assertThat;

import dev.engram4j.Engram;
import dev.engram4j.EpisodeDraft;
import dev.engram4j.Query;
import dev.engram4j.RecallProfile;
import dev.engram4j.Recollection;
import dev.engram4j.Role;
import dev.engram4j.SemanticFact;
import dev.engram4j.spi.Embedder;
import dev.engram4j.spi.Embedding;
import java.util.List;
import java.util.Locale;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class RelevanceTest extends RecallFixture {
  private static final String FILLER = "The committee went through the quarterly budget again. ";

  @Test
  void amongHundredsOfFactsThoseThatBearOnTheQuestionAreFoundByMeaning() {
    memory.facts(ANN).put("pet", "a labrador puppy");
    List<String> things = List.of("invoice", "train", "shelf", "meeting", "song", "router");
    for (int i = 0; i < 240; i++) {
      memory.facts(ANN).put(things.get(i % things.size()) + "-" + i, "number " + 7 * i);
    }

    assertThat(recall("Which food is best for my dog?").facts())
        .extracting(SemanticFact::key)
        .containsExactly("pet");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "How do I fix a flat bicycle tyre?",
        "What pressure should my bike tyre have?",
        "My bicycle tyre went flat yesterday. What now?",
        "Will it rain today?"
      })
  void nothingIsRecalledWhenNothingBearsOnTheQuestionHoweverFreshOrImportant(String question) {
    chat(said(0, "My sourdough needs a longer proof.").importance(1), "Try twelve hours, cold.");
    chat(said(1, "The croissants came out greasy.").importance(1), "Keep the butter colder.");
    chat(said(1, "Bake the rye loaf at 230 degrees.").importance(1), "Noted.");

    assertThat(recall(question).episodes()).isEmpty();
    Query anything = Query.of(question).profile(RecallProfile.chatbot().floor(0));
    assertThat(recall(TODAY, anything).episodes()).hasSize(5);
  }

  @ParameterizedTest
  @ValueSource(strings = {"Did the PDF thing get fixed?", "Any news on that export bug?"})
  void aVagueQuestionBringsTheWholeStoryWithDatesRepliesAndMetadata(String question) {
    chatAboutOtherThings();
    chat(
        said(21, "PDF export fails for anything above 50 pages.").metadata("ticket", "T-881"),
        "I have escalated this to engineering.");
    chat(said(2, "I'm using another tool for the PDF exports meanwhile."), "Sorry for the wait.");

    assertThat(recall(question).asPrompt())
        .containsSubsequence("2025-05-22", "ticket=T-881", "above 50 pages", "escalated")
        .containsSubsequence("2025-06-10", "another tool", "Sorry for the wait")
        .doesNotContain("haiku", "tomatoes");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"How can I make my database faster?", "Why are my SQL queries so slow lately?"})
  void aQuestionBringsTheProjectThatItBearsOnAndNotAFresherLiking(String question) {
    chatAboutOtherThings();
    chat(said(30, "I'm migrating our orders service from MySQL to PostgreSQL."), "Good luck!");
    chat(said(1, "I prefer dark mode in my editor.").importance(1), "Dark mode it is.");

    Recollection found = recall(question);

    assertThat(texts(found).get(0)).contains("migrating");
    assertThat(found.asPrompt()).doesNotContainIgnoringCase("dark mode");
  }

  @ParameterizedTest
  @ValueSource(strings = {"And the second one?", "What about the other?", "Why?"})
  void aShortFollowUpTakesItsSubjectFromTheTurnBefore(String question) {
    chatAboutOtherThings();
    chat(said(20, "The Lisbon hotel I booked has a rooftop pool."), "Enjoy it!");
    assertThat(recall(question).asPrompt()).doesNotContain("rooftop");

    memory.record(TODAY, "Which hotels did I book?", "One in Porto and one in Lisbon.");

    assertThat(recall(question).asPrompt()).contains("rooftop").doesNotContain("tomatoes");
  }

  @Test
  void askingWhatTheAssistantSaidFindsItsMessage() {
    chatAboutOtherThings();
    chat(
        said(9, "I need something to read on holiday."),
        "Try the novel Piranesi by Susanna Clarke.");
    chat(said(4, "I left my book on the bus."), "Call the lost property office.");

    assertThat(recall("Which book did you recommend?").episodes().get(0))
        .matches(
            episode -> episode.role() == Role.ASSISTANT && episode.text().contains("Piranesi"));
  }

  @ParameterizedTest
  @CsvSource({
    "USER, What colour is my kayak?",
    "USER, Tell me about the canoe I bought",
    "ASSISTANT, Which kayak?"
  })
  void theEndOfThreeThousandWordsIsFoundAndShown(Role role, String question) {
    chatAboutOtherThings();
    memory.record(
        ANN.conversation("long"),
        EpisodeDraft.of(role, FILLER.repeat(375) + "\nAfterwards I bought a green kayak."));

    assertThat(recall(question).asPrompt()).contains("green kayak").hasSizeLessThan(4_000);
  }

  @Test
  void wordsAreFoundInUnspacedScriptsAndInTurkishUnderATurkishLocale() {
    Locale usual = Locale.getDefault();
    Locale.setDefault(Locale.forLanguageTag("tr"));
    try {
      List.of(
              "我每周六去图书馆",
              "ฉันไปห้องสมุดทุกวันเสาร์",
              "Her cumartesi Isparta'da kütüphaneye giderim")
          .forEach(text -> chat(said(30, text), "OK"));
      List.of("今天天气很好", "วันนี้อากาศดี", "Bugün hava çok güzel")
          .forEach(text -> chat(said(0, text), "OK"));

      assertThat(texts(recall("图书馆")).get(0)).contains("图书馆");
      assertThat(texts(recall("ห้องสมุด")).get(0)).contains("ห้องสมุด");
      assertThat(texts(recall("KÜTÜPHANE")).get(0)).contains("kütüphaneye");
      assertThat(texts(recall("ISPARTA")).get(0)).contains("Isparta");
    } finally {
      Locale.setDefault(usual);
    }
  }

  @Test
  void aCodeFindsExactlyThatCode() {
    chat(said(90, "The nightly job died with ERR_4021."), "I'll look.");
    chat(said(1, "The nightly job died with ERR_4012."), "I'll look.");
    chat(said(0, "ERR_4022"), "I'll look.");

    assertThat(texts(recall("ERR_4021"))).containsExactly("The nightly job died with ERR_4021.");
    assertThat(texts(recall("When did we see ERR_4021?")).get(0)).contains("ERR_4021");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "Our stack is Python, PostgreSQL and Lambda. | How should I set up connection pooling?",
        "I use Python, PostgreSQL and AWS Lambda. | What's the best way to pool connections?"
      })
  void aStackIsOfferedForAQuestionThatSharesNoWordWithIt(String statement, String question) {
    chat(said(365, statement), "Noted.");
    chat(said(365, "I'm allergic to peanuts."), "Noted.");
    chatAboutOtherThings();

    assertThat(recall(question).asPrompt()).contains("Python", "PostgreSQL", "Lambda");
    assertThat(recall("What can I cook tonight?").asPrompt()).contains("peanuts");
  }

  @Test
  void anEmbedderWithoutTokenVectorsStillFindsByMeaning() {
    Embedder passagesOnly =
        new Embedder() {
          @Override
          public String id() {
            return "passages-only";
          }

          @Override
          public List<Embedding> embed(List<String> texts) {
            return MODEL.embed(texts).stream()
                .map(e -> Embedding.of(e.passages(), List.of()))
                .toList();
          }
        };
    try (Engram plain = builder().embedder(passagesOnly).build()) {
      plain.record(ANN, EpisodeDraft.user("The puppy chewed my shoes."));
      plain.record(ANN, EpisodeDraft.user("The invoice is overdue."));
      plain.flush();

      assertThat(texts(plain.recall(ANN, "What did the dog do?")))
          .containsExactly("The puppy chewed my shoes.");
    }
  }
}
