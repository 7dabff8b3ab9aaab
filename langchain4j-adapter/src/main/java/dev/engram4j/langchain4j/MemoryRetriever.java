package dev.engram4j.langchain4j;

import dev.engram4j.MemoryScope;
import dev.engram4j.internal.window.WindowMessage;
import dev.engram4j.langchain4j.OpenTurns.Question;
import dev.langchain4j.data.message.ChatMessage;
import dev.langchain4j.data.message.UserMessage;
import dev.langchain4j.rag.content.Content;
import dev.langchain4j.rag.content.retriever.ContentRetriever;
import dev.langchain4j.rag.query.Metadata;
import dev.langchain4j.rag.query.Query;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

/** Offers the recalled block as one piece of retrieved content. */
final class MemoryRetriever implements ContentRetriever {
  private final Setup setup;

  MemoryRetriever(Setup setup) {
    this.setup = setup;
  }

  @Override
  public List<Content> retrieve(Query query) {
    return scopeOf(query).map(scope -> recall(scope, query)).orElse(List.of());
  }

  @Override
  public CompletableFuture<List<Content>> retrieveAsync(Query query) {
    Optional<MemoryScope> scope = scopeOf(query);
    return Offload.supply(() -> scope.map(found -> recall(found, query)).orElse(List.of()));
  }

  private Optional<MemoryScope> scopeOf(Query query) {
    Metadata metadata = query.metadata();
    if (metadata != null
        && Invocations.withId(metadata.invocationContext().invocationId()).isPresent()) {
      return Optional.empty(); // The service is attached, and gets the block that way.
    }
    Object memoryId = metadata == null ? null : metadata.chatMemoryId();
    return setup.conversationOf(Objects.requireNonNullElse(memoryId, "default"));
  }

  private List<Content> recall(MemoryScope scope, Query query) {
    List<ChatMessage> window =
        Optional.ofNullable(query.metadata()).map(Metadata::chatMemory).orElse(List.of());
    dropFailedTurn(scope, window, query);
    return setup
        .brief(scope, query.text(), false, Messages.texts(window))
        .recollection()
        .filter(found -> !found.isEmpty())
        .map(found -> List.of(Content.from(found.asPrompt())))
        .orElse(List.of());
  }

  /**
   * Only a retriever learns that a new turn begins, and so that a question or a call at the end of
   * the window, if that is in our store, was left there by a turn that failed.
   */
  private void dropFailedTurn(MemoryScope scope, List<ChatMessage> window, Query query) {
    if (window.isEmpty() || Messages.isAnswer(window.get(window.size() - 1))) {
      return;
    }
    List<WindowMessage> stored = setup.gateway.before(scope, null, true, Set.of()).window();
    List<WindowMessage> finished = Messages.finished(stored);
    // Results with no answer after them may be a tool's immediate return, unless this is a retry.
    int asked = Messages.lastQuestionIndex(window);
    if (asked >= 0
        && finished.size() == window.size()
        && Question.of((UserMessage) window.get(asked)).words().equals(query.text())) {
      finished = finished.subList(0, asked);
    }
    if (finished.size() < stored.size()) {
      setup.gateway.windows().replace(scope, finished);
    }
  }
}
