package dev.engram4j.minilm;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.engram4j.spi.Embedder;
import dev.engram4j.spi.Embedding;
import dev.engram4j.spi.Embedding.Span;
import dev.langchain4j.model.embedding.onnx.allminilml6v2.AllMiniLmL6V2EmbeddingModel;
import java.util.Comparator;
import java.util.List;
import java.util.ServiceLoader;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class MiniLmEmbedderTest {
  private static final List<String> SHORT_TEXTS =
      List.of(
          "I'm allergic to peanuts.",
          "Yes",
          "No",
          "Crème brûlée in 图书馆, ERR_4021!",
          "We moved the billing service to PostgreSQL last spring. ".repeat(8));

  private final Embedder embedder = new MiniLmEmbedder();

  @Test
  void shortTextsGetTheVectorsOfLangChain4jsWrapper() {
    AllMiniLmL6V2EmbeddingModel wrapper = new AllMiniLmL6V2EmbeddingModel(Runnable::run);
    List<Embedding> embeddings = embedder.embed(SHORT_TEXTS);

    for (int i = 0; i < SHORT_TEXTS.size(); i++) {
      assertThat(embeddings.get(i).passages()).hasSize(1);
      assertThat(embeddings.get(i).passages().get(0).vector())
          .containsExactly(wrapper.embed(SHORT_TEXTS.get(i)).content().vector(), within(1e-5f));
    }
  }

  @Test
  void theEndOfALongTextIsEmbeddedInAPassageOfWholeSentences() {
    String text =
        "The committee reviewed the quarterly budget and asked for more detail. ".repeat(40)
            + "I keep a green kayak in the garage.";
    List<Span> passages = embed(text).passages();
    float[] query = embed("Where is my kayak?").passages().get(0).vector();

    assertThat(passages)
        .hasSizeGreaterThan(3)
        .allSatisfy(passage -> assertThat(cut(text, passage)).matches("[A-Z].*\\."));
    Span best =
        passages.stream().max(Comparator.comparing(p -> dot(p.vector(), query))).orElseThrow();
    assertThat(cut(text, best)).endsWith("green kayak in the garage.");
  }

  @Test
  void textWithoutSentencesIsCutBetweenWordsAndLosesNothing() {
    String text = "go " + "kayaking ".repeat(100).strip();
    Embedding embedding = embed(text);

    assertThat(String.join(" ", embedding.passages().stream().map(p -> cut(text, p)).toList()))
        .isEqualTo(text);
    for (Span passage : embedding.passages()) {
      assertThat(embedding.tokens())
          .filteredOn(token -> token.start() >= passage.start() && token.end() <= passage.end())
          .hasSizeBetween(1, Passages.MAX_PIECES);
    }
  }

  @Test
  void aTokensVectorIsClosestToTheSameWordElsewhere() {
    String text = "My sister bought a violin yesterday";
    float[] violin = embed("violin lessons").tokens().get(0).vector();

    Span best =
        embed(text).tokens().stream()
            .max(Comparator.comparing(token -> dot(token.vector(), violin)))
            .orElseThrow();
    assertThat(cut(text, best)).isEqualTo("violin");
  }

  @Test
  void textThatTheModelCannotSeeHasNoVectorsAndSparesItsNeighbours() {
    assertThat(embedder.embed(List.of("\u200B", "tea", "\0\uD83D")))
        .extracting(embedding -> embedding.passages().size())
        .containsExactly(0, 1, 0);
  }

  @Test
  void threadsThatShareTheModelGetTheSameVectors() {
    float[] expected = embed(SHORT_TEXTS.get(0)).passages().get(0).vector();

    assertThat(IntStream.range(0, 16).parallel().mapToObj(i -> embed(SHORT_TEXTS.get(0))))
        .allSatisfy(found -> assertThat(found.passages().get(0).vector()).isEqualTo(expected));
  }

  @Test
  void theBackgroundGetsTheSameVectorsHoweverOftenItIsBrokenOff() throws Exception {
    List<String> texts = List.of("The committee asked for more detail. ".repeat(60));
    List<Span> expected = embedder.embed(texts).get(0).passages();

    CompletableFuture<List<Embedding>> background =
        CompletableFuture.supplyAsync(() -> embedder.embedInBackground(texts));
    while (!background.isDone()) {
      assertThat(embed("tea").passages()).hasSize(1);
      Thread.sleep(2);
    }

    assertThat(background.get().get(0).passages())
        .zipSatisfy(
            expected,
            (found, wanted) ->
                assertThat(found.vector()).containsExactly(wanted.vector(), within(1e-5f)));
  }

  @Test
  void theServiceLoaderFindsIt() {
    assertThat(ServiceLoader.load(Embedder.class))
        .singleElement()
        .isInstanceOf(MiniLmEmbedder.class);
  }

  private Embedding embed(String text) {
    return embedder.embed(List.of(text)).get(0);
  }

  private static String cut(String text, Span span) {
    return text.substring(span.start(), span.end());
  }

  private static double dot(float[] a, float[] b) {
    return IntStream.range(0, a.length).mapToDouble(d -> a[d] * b[d]).sum();
  }
}
