package dev.engram4j.benchmarks.recall;

import static java.util.Objects.requireNonNull;

import dev.engram4j.benchmarks.CachingEmbedder;
import dev.engram4j.spi.Embedder;
import dev.langchain4j.data.document.Metadata;
import dev.langchain4j.data.embedding.Embedding;
import dev.langchain4j.data.segment.TextSegment;
import dev.langchain4j.model.embedding.EmbeddingModel;
import dev.langchain4j.model.embedding.onnx.allminilml6v2.AllMiniLmL6V2EmbeddingModel;
import dev.langchain4j.model.output.Response;
import dev.langchain4j.rag.content.retriever.ContentRetriever;
import dev.langchain4j.rag.content.retriever.EmbeddingStoreContentRetriever;
import dev.langchain4j.rag.query.Query;
import dev.langchain4j.store.embedding.inmemory.InMemoryEmbeddingStore;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;

/** LangChain4j's retriever, store and MiniLM wrapper as they come, with the embeddings cached. */
final class StockRetriever implements AutoCloseable {
  private static final int MORE_THAN_FIT = 200;

  private final CachingEmbedder cache =
      new CachingEmbedder(CachingEmbedder.defaultFolder(), new StockModel());

  /** Returns a function from a question to the ids of the best messages. */
  Function<String, List<String>> over(History history, int limit) {
    EmbeddingModel model = new CachedModel();
    List<TextSegment> segments =
        history.messages().stream()
            // The wrapper throws on text that holds nothing visible.
            .filter(message -> !message.text().matches("[\\s\\p{Z}\\p{C}]*"))
            .map(
                message ->
                    TextSegment.from(message.signedText(), Metadata.from("id", message.id())))
            .toList();
    InMemoryEmbeddingStore<TextSegment> store = new InMemoryEmbeddingStore<>();
    store.addAll(model.embedAll(segments).content(), segments);
    ContentRetriever retriever =
        EmbeddingStoreContentRetriever.builder()
            .embeddingStore(store)
            .embeddingModel(model)
            .maxResults(limit)
            .build();
    return question ->
        retriever.retrieve(Query.from(question)).stream()
            .map(content -> requireNonNull(content.textSegment().metadata().getString("id")))
            .toList();
  }

  /**
   * Returns a function from a question to the best messages that fit a number of tokens. It pays
   * for neither a heading nor dates, and passes over a message that is too long.
   */
  Function<String, String> filling(History history, int tokens) {
    Map<String, String> texts =
        history.messages().stream().collect(Collectors.toMap(Message::id, Message::text));
    Function<String, List<String>> retriever = over(history, MORE_THAN_FIT);
    return question -> {
      StringBuilder block = new StringBuilder();
      for (String id : retriever.apply(question)) {
        String line = texts.getOrDefault(id, "").replace('\n', ' ') + "\n";
        block.append(RequestBenchmark.tokens(block + line) <= tokens ? line : "");
      }
      return block.toString();
    };
  }

  @Override
  public void close() {
    cache.close();
  }

  private final class CachedModel implements EmbeddingModel {
    @Override
    public Response<List<Embedding>> embedAll(List<TextSegment> segments) {
      return Response.from(
          cache.embed(segments.stream().map(TextSegment::text).toList()).stream()
              .map(embedding -> Embedding.from(embedding.passages().get(0).vector()))
              .toList());
    }
  }

  private static final class StockModel implements Embedder {
    private final EmbeddingModel model = new AllMiniLmL6V2EmbeddingModel();

    @Override
    public boolean isInProcess() {
      return true;
    }

    @Override
    public String id() {
      return "langchain4j-all-minilm-l6-v2";
    }

    @Override
    public List<dev.engram4j.spi.Embedding> embed(List<String> texts) {
      return texts.stream()
          .map(text -> dev.engram4j.spi.Embedding.of(text, model.embed(text).content().vector()))
          .toList();
    }
  }
}
