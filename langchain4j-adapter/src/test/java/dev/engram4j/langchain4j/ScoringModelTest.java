package dev.engram4j.langchain4j;

import static org.assertj.core.api.Assertions.assertThat;

import dev.engram4j.Engram;
import dev.engram4j.EngramBuilder;
import dev.engram4j.EpisodeDraft;
import dev.engram4j.RecallProfile;
import dev.engram4j.testing.CachedMiniLm;
import dev.engram4j.testing.Patiently;
import dev.langchain4j.exception.RateLimitException;
import dev.langchain4j.model.output.Response;
import dev.langchain4j.model.scoring.ScoringModel;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A scoring model as the reranker of a service's turns. */
class ScoringModelTest extends ServiceFixture {
  private static final String KAYAK = "Where is the kayak kept?";

  @ParameterizedTest
  @EnumSource
  void itChoosesWhatTheChatModelIsSentInOneCall(Route route) {
    List<String> queries = new CopyOnWriteArrayList<>();
    rerankWith(
        (segments, query) -> {
          queries.add(query);
          return Response.from(
              segments.stream().map(one -> one.text().contains("green") ? -1.5 : -9.0).toList());
        });

    assistant(route).chat(FRIDAY, KAYAK);

    assertThat(model.lastPrompt()).contains("green").doesNotContain("shed");
    assertThat(queries).containsExactly(KAYAK);
  }

  @Test
  void ourOrderStandsIfItThrows() {
    rerankWith(
        (segments, query) -> {
          throw new RateLimitException("Too many requests");
        });

    assertThat(assistant().chat(FRIDAY, KAYAK)).isEqualTo("Noted.");
    assertThat(model.lastPrompt()).contains("shed").doesNotContain("green");
  }

  /** Opens a memory with two episodes and room for one, by the example of docs/recall.md. */
  private void rerankWith(ScoringModel scoringModel) {
    EngramBuilder settings = Engram.builder().reranker(LangChain4jModels.reranker(scoringModel));
    restart(
        settings
            .inMemory()
            .embedder(CachedMiniLm.INSTANCE)
            .turnDeadline(Patiently.LIMIT)
            .profile(RecallProfile.chatbot().limit(1)));
    memory.record(MONDAY, EpisodeDraft.event("The kayak was painted green."));
    memory.record(
        ANN.conversation("tuesday"), EpisodeDraft.event("The kayak is kept in the shed."));
    memory.flush();
  }
}
