package dev.engram4j.scenarios;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.engram4j.Engram;
import dev.engram4j.EpisodeDraft;
import dev.engram4j.EpisodicEntry;
import dev.engram4j.internal.embed.Calibration;
import dev.engram4j.internal.embed.Calibrator;
import dev.engram4j.internal.embed.Embeddings;
import dev.engram4j.internal.embed.MessageKind;
import dev.engram4j.internal.text.Words;
import dev.engram4j.spi.Embedder;
import dev.langchain4j.model.embedding.EmbeddingModel;
import dev.langchain4j.model.embedding.onnx.e5smallv2q.E5SmallV2QuantizedEmbeddingModel;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The floor and the kinds of message hold with another embedder and in other languages. */
class CalibrationTest extends RecallFixture {
  private static final List<String> REMARKS =
      List.of(
          "The puppy chewed through my best shoes.",
          "The invoice for the roof is overdue.",
          "Being coeliac makes eating out such a pain.",
          "We picked up the new sofa from the depot.",
          "My sourdough needs a longer proof.",
          "The library books are due back on Friday.");

  @TempDir Path folder;

  @Test
  void withAnEmbedderWhoseCosinesAreAllHighTheFloorHoldsAndIsFittedOnlyOnce() {
    EmbeddingModel e5 = new E5SmallV2QuantizedEmbeddingModel();
    AtomicInteger embedded = new AtomicInteger();
    Embedder embedder =
        Embedder.of(
            "e5-small-v2-q",
            texts -> {
              embedded.addAndGet(texts.size());
              return texts.stream().map(text -> e5.embed(text).content().vector()).toList();
            });
    String store = folder.resolve("e5.db").toString();
    try (Engram first = Engram.builder().store(store).embedder(embedder).build()) {
      REMARKS.forEach(text -> first.record(ANN, EpisodeDraft.user(text)));
      first.flush();
    }
    embedded.set(0);

    try (Engram second = Engram.builder().store(store).embedder(embedder).build()) {
      assertThat(
              List.of(
                  "Who designed the Eiffel Tower?",
                  "What is a monad?",
                  "Why does the Moon have phases?",
                  "When did I renew my passport?",
                  "What did I say about the tennis match?",
                  "hello there"))
          .allSatisfy(
              question ->
                  assertThat(second.recall(ANN, question).asPrompt()).as(question).isEmpty());
      assertThat(second.recall(ANN, "What did my dog destroy?").episodes())
          .extracting(EpisodicEntry::text)
          .startsWith(REMARKS.get(0));
      assertThat(second.recall(ANN, "Suggest a recipe for tonight").asPrompt()).contains("coeliac");
      assertThat(embedded).hasValue(8);
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "de | Wie backe ich einen Kuchen? | Was ist mit meiner Katze? | Empfiehl mir ein Rezept für heute. | Ich esse kein Fleisch, ich bin Vegetarierin.",
        "de | Wer hat den Buchdruck erfunden? | Frisst die Katze wieder? | Was soll ich am Wochenende machen? | Am Wochenende gehe ich am liebsten wandern.",
        "es | ¿Cómo hago un pastel? | ¿Qué le pasa a mi gata? | ¿Me recomiendas una novela? | Me encantan las novelas policíacas.",
        "es | Wie backe ich einen Kuchen? | ¿Ya come la gata? | ¿Qué debería hacer este fin de semana? | Los fines de semana me gusta ir a la montaña."
      })
  void inAnotherLanguageAMessageBringsWhatBearsOnIt(
      String language, String impersonal, String aboutTheCat, String request, String needed) {
    List<String> history =
        language.equals("de")
            ? List.of(
                "Meine Katze frisst seit zwei Tagen nicht mehr.",
                "Ich habe gestern mein Fahrrad zur Reparatur gebracht.",
                "Mein Bruder zieht nächsten Monat nach München.",
                "Die Steuererklärung muss bis Ende Juli fertig sein.",
                "Wir haben einen neuen Fernseher gekauft.",
                "Ich lerne gerade Spanisch an der Volkshochschule.")
            : List.of(
                "Mi gata no come desde hace dos días.",
                "Ayer llevé la bicicleta al taller.",
                "Mi hermano se muda a Sevilla el mes que viene.",
                "Tengo que entregar la declaración antes de julio.",
                "Hemos comprado un televisor nuevo.",
                "Estoy aprendiendo alemán por las tardes.");
    history.forEach(text -> chat(said(20, text), "OK"));

    assertThat(recall(impersonal).asPrompt()).isEmpty();
    assertThat(texts(recall(aboutTheCat))).startsWith(history.get(0)).hasSizeLessThan(4);

    chat(said(10, needed), "OK");
    assertThat(recall(request).asPrompt()).contains(needed);
  }

  @Test
  void anEmbedderThatRefusesTheExamplesStillIndexesAndRecalls() {
    float[] vector = new float[256];
    vector[0] = 1;
    Embedder choosy =
        Embedder.of(
            "choosy",
            texts -> {
              if (!texts.stream().allMatch(text -> text.contains("invoice"))) {
                throw new IllegalStateException("refused");
              }
              return texts.stream().map(text -> vector).toList();
            });
    try (Engram uncalibrated = builder().embedder(choosy).build()) {
      uncalibrated.record(ANN, EpisodeDraft.event(REMARKS.get(1)));
      uncalibrated.flush();

      assertThat(texts(uncalibrated.recall(ANN, "Which invoice is late?")))
          .containsExactly(REMARKS.get(1));
    }
  }

  @Test
  void theShippedCalibrationIsThatOfTheShippedExamples() {
    Embeddings embeddings = new Embeddings(MODEL);
    Calibration shipped = Calibration.ofDefaultModel();
    Calibration fresh = Calibrator.fit(embeddings);

    for (String text : REMARKS) {
      float[] vector = embeddings.embed(List.of(text)).get(0).overall();
      assertThat(shipped.intentOf(Words.of(text), vector).is(MessageKind.REQUEST))
          .as("Run bin/benchmark calibrate")
          .isCloseTo(
              fresh.intentOf(Words.of(text), vector).is(MessageKind.REQUEST), within(0.005f));
    }
  }
}
