package dev.engram4j.benchmarks.speed;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.engram4j.benchmarks.speed.ChatText.Message;
import dev.langchain4j.model.embedding.onnx.allminilml6v2.AllMiniLmL6V2EmbeddingModel;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.stream.IntStream;
import org.springframework.ai.chat.client.advisor.api.Advisor;
import org.springframework.ai.chat.client.advisor.vectorstore.VectorStoreChatMemoryAdvisor;
import org.springframework.ai.chroma.vectorstore.ChromaApi;
import org.springframework.ai.chroma.vectorstore.ChromaVectorStore;
import org.springframework.ai.chroma.vectorstore.common.ChromaApiConstants;
import org.springframework.ai.document.Document;
import org.springframework.ai.embedding.Embedding;
import org.springframework.ai.embedding.EmbeddingModel;
import org.springframework.ai.embedding.EmbeddingRequest;
import org.springframework.ai.embedding.EmbeddingResponse;

/**
 * Spring AI's own long-term memory on Chroma, with its default settings. It knows no users, so a
 * user's records share one conversation id.
 */
final class StockChroma {
  private static final String TENANT = ChromaApiConstants.DEFAULT_TENANT_NAME;
  private static final String DATABASE = ChromaApiConstants.DEFAULT_DATABASE_NAME;

  private final ChromaApi api;
  private final ChromaVectorStore store;
  private final String collectionId;

  StockChroma(String url, String collection) {
    api = ChromaApi.builder().baseUrl(url).build();
    store =
        ChromaVectorStore.builder(api, new StockEmbedder())
            .collectionName(collection)
            .initializeSchema(true)
            .initializeImmediately(true)
            .build();
    collectionId = Objects.requireNonNull(api.getCollection(TENANT, DATABASE, collection)).id();
  }

  Advisor advisor() {
    return VectorStoreChatMemoryAdvisor.builder(store).build();
  }

  long count() {
    return Objects.requireNonNull(api.countEmbeddings(TENANT, DATABASE, collectionId));
  }

  /** Writes the records that the advisor would have. Repeating it adds nothing. */
  void fill(String user, List<Message> messages, Fixtures fixtures) {
    List<String> ids =
        IntStream.range(0, messages.size())
            .mapToObj(i -> UUID.nameUUIDFromBytes((user + "/" + i).getBytes(UTF_8)).toString())
            .toList();
    List<Map<String, Object>> metadata =
        messages.stream()
            .map(
                m -> Map.<String, Object>of("conversationId", user, "messageType", m.role().name()))
            .toList();
    api.upsertEmbeddings(
        TENANT,
        DATABASE,
        collectionId,
        new ChromaApi.AddEmbeddingsRequest(
            ids,
            messages.stream().map(fixtures::stockVector).toList(),
            metadata,
            messages.stream().map(Message::text).toList()));
  }

  /** LangChain4j's MiniLM, the unit of the other parts, as Spring AI expects a model. */
  private static final class StockEmbedder implements EmbeddingModel {
    private final AllMiniLmL6V2EmbeddingModel model = new AllMiniLmL6V2EmbeddingModel();

    @Override
    public EmbeddingResponse call(EmbeddingRequest request) {
      List<String> texts = request.getInstructions();
      return new EmbeddingResponse(
          IntStream.range(0, texts.size())
              .mapToObj(i -> new Embedding(model.embed(texts.get(i)).content().vector(), i))
              .toList());
    }

    @Override
    public float[] embed(Document document) {
      return embed(Objects.requireNonNull(document.getText()));
    }
  }
}
