package dev.engram4j.langchain4j;

import static java.util.Objects.requireNonNull;

import dev.langchain4j.data.message.UserMessage;
import dev.langchain4j.memory.ChatMemory;
import dev.langchain4j.memory.chat.ChatMemoryProvider;
import dev.langchain4j.memory.chat.MessageWindowChatMemory;
import dev.langchain4j.rag.AugmentationRequest;
import dev.langchain4j.rag.AugmentationResult;
import dev.langchain4j.rag.RetrievalAugmentor;
import java.util.List;
import java.util.Objects;
import java.util.Optional;

/**
 * Long-term memory for Quarkus's {@code @RegisterAiService}. Produce one as a bean, and Quarkus
 * wires it into every service: as the retrieval augmentor it recalls, and as the chat memory
 * provider it keeps windows and records finished turns.
 *
 * <p>It relies on the order in which Quarkus calls these two, so use {@link LongTermMemory#attach}
 * elsewhere. Immutable and thread-safe.
 */
public final class QuarkusMemory implements ChatMemoryProvider, RetrievalAugmentor {
  private final QuarkusTurns turns;
  private final RetrievalAugmentor documents;

  private QuarkusMemory(QuarkusTurns turns, RetrievalAugmentor documents) {
    this.turns = turns;
    this.documents = documents;
  }

  /** Returns the bean for a memory with these settings. */
  public static QuarkusMemory of(LongTermMemory memory) {
    return of(memory, request -> new AugmentationResult(request.chatMessage(), List.of()));
  }

  /**
   * Returns the bean for an application with an augmentor of its own, since a service takes only
   * one. That augmentor is given the user's message without the recalled block, and what it adds is
   * not stored.
   */
  public static QuarkusMemory of(LongTermMemory memory, RetrievalAugmentor documents) {
    requireNonNull(memory, "memory");
    return new QuarkusMemory(
        new QuarkusTurns(memory.windowStore(), memory.windowLimit()),
        requireNonNull(documents, "documents"));
  }

  /**
   * Returns a service's handle on a stored window. Clearing it leaves that window in the store,
   * because Quarkus clears every chat memory when the service's scope ends. The Quarkus starter has
   * {@code ChatMemoryRemover} and {@code ChatMemoryAccess} reach the store.
   */
  @Override
  public ChatMemory get(Object memoryId) {
    // A made-up id lasts no longer than its request or connection, and nor does this window.
    return MemoryIds.isMadeUp(memoryId) && turns.store().scopes().lastingScopeOf(memoryId).isEmpty()
        ? MessageWindowChatMemory.builder().id(memoryId).maxMessages(turns.maxMessages()).build()
        : new QuarkusWindow(memoryId, turns);
  }

  QuarkusTurns turns() {
    return turns;
  }

  /** Puts the recalled block in front of the user's message. */
  @Override
  public AugmentationResult augment(AugmentationRequest request) {
    Optional<QuarkusCall> turn =
        turns.begin(
            request.metadata().invocationContext(),
            (UserMessage) request.chatMessage(),
            Objects.requireNonNullElse(request.metadata().chatMemory(), List.of()));
    AugmentationResult found = documents.augment(request);
    return turn.map(open -> turns.brief(open, (UserMessage) found.chatMessage()))
        .map(briefed -> new AugmentationResult(briefed, found.contents()))
        .orElse(found);
  }
}
