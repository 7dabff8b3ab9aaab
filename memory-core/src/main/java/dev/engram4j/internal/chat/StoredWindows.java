package dev.engram4j.internal.chat;

import dev.engram4j.MemoryScope;
import dev.engram4j.SemanticFact;
import dev.engram4j.internal.erase.Eraser;
import dev.engram4j.internal.erase.Erasure;
import dev.engram4j.internal.erase.Selection;
import dev.engram4j.internal.journal.CommitBuilder;
import dev.engram4j.internal.journal.OwnerCache;
import dev.engram4j.internal.journal.OwnerJournal;
import dev.engram4j.internal.journal.OwnerState;
import dev.engram4j.internal.journal.WindowEditor;
import dev.engram4j.internal.store.format.Entry;
import dev.engram4j.internal.store.format.FactChange;
import dev.engram4j.internal.store.format.MemoryEntry;
import dev.engram4j.internal.store.format.Names;
import dev.engram4j.internal.store.format.Withholding;
import dev.engram4j.internal.support.Scopes;
import dev.engram4j.spi.chat.WindowMessage;
import dev.engram4j.spi.chat.Windows;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.BiConsumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The windows in owners' journals. */
public final class StoredWindows implements Windows {
  private static final Logger log = LoggerFactory.getLogger(StoredWindows.class);

  private final OwnerCache owners;
  private final Eraser eraser;
  private final ConversationDirectory directory;

  StoredWindows(OwnerCache owners, Eraser eraser) {
    this.owners = owners;
    this.eraser = eraser;
    this.directory = new ConversationDirectory(owners);
  }

  @Override
  public List<WindowMessage> read(MemoryScope conversation) {
    OwnerJournal journal = owners.settled(conversation);
    journal.catchUp();
    return List.copyOf(WindowEditor.read(journal, conversation).values());
  }

  @Override
  public void replace(MemoryScope conversation, List<WindowMessage> messages) {
    edit(conversation, (window, change) -> window.replace(change, messages));
  }

  @Override
  public void append(MemoryScope conversation, List<WindowMessage> messages, int maxMessages) {
    edit(
        conversation,
        (window, change) -> window.append(change, messages, maxMessages, null, List.of()));
  }

  @Override
  public void clear(MemoryScope conversation) {
    if (Scopes.isUnnamed(conversation)) {
      eraser.eraseConversation(conversation);
    }
    evict(conversation);
  }

  @Override
  public void evict(MemoryScope conversation) {
    startAnew(conversation, true);
  }

  /**
   * Starts a conversation anew if its history has broken off, and returns whether it had. The view
   * must have caught up.
   */
  boolean follow(MemoryScope scope, Continuity history) {
    boolean isBroken = owners.of(scope).readCached(state -> history.isBroken(state, scope));
    if (isBroken) {
      log.info("The history of {} lacks its last turn, so that conversation starts anew.", scope);
      startAnew(scope, false);
    }
    return isBroken;
  }

  /** Starts a conversation anew just before a turn, unless an earlier attempt has stored that. */
  void startAnewBefore(MemoryScope scope, String turnId) {
    if (owners.read(scope, state -> state.said().turn(scope, turnId).isEmpty())) {
      startAnew(scope, false);
    }
  }

  @Override
  public List<MemoryScope> withId(String conversation) {
    owners.settle(scope -> scope.conversation().equals(Optional.of(conversation)));
    return directory.find(conversation);
  }

  @Override
  public void listById(MemoryScope conversation) {
    directory.add(Scopes.requireConversation(conversation));
  }

  @Override
  public boolean holdsTurns(MemoryScope conversation) {
    return owners.read(
        conversation,
        state ->
            new WindowEditor(state, conversation)
                .slots().stream().anyMatch(slot -> slot.turnId() != null));
  }

  @Override
  public boolean hasEpisodes(MemoryScope conversation) {
    return owners.read(conversation, state -> !state.said().conversation(conversation).isEmpty());
  }

  @Override
  public List<MemoryScope> all() {
    owners.trySettle("");
    return owners
        .byPrefix("")
        .flatMap(journal -> journal.readRegardless(StoredWindows::in).stream())
        .toList();
  }

  private static List<MemoryScope> in(OwnerState state) {
    return state.owner().stream()
        .flatMap(owner -> state.windows().conversations().stream().map(w -> Scopes.moved(w, owner)))
        .toList();
  }

  private void edit(MemoryScope conversation, BiConsumer<WindowEditor, CommitBuilder> edit) {
    owners.write(
        conversation,
        (state, change) -> {
          edit.accept(new WindowEditor(state, change.scope()), change);
          return true;
        });
  }

  /**
   * Has the digest start anew. If the conversation is its own owner, the model gets none of its
   * memories again, though they stay stored.
   */
  private void startAnew(MemoryScope scope, boolean emptiesWindow) {
    owners.write(
        Scopes.requireConversation(scope),
        (state, change) -> {
          MemoryScope conversation = change.scope();
          if (emptiesWindow) {
            new WindowEditor(state, conversation).set(change, List.of());
          }
          String clearing = OwnerState.clearing(conversation);
          if (state.episodes().conversation(conversation).higherKey(state.progress(clearing))
              != null) {
            change.add(new Entry.Progress(clearing, state.lastSerial()));
            if (Scopes.isUnnamed(conversation)) {
              Erasure.apply(state, change, allOf(conversation, state, change.now()));
            }
          }
          return true;
        });
  }

  /** What the application itself has put was never part of the conversation, and stays. */
  private static Selection allOf(MemoryScope conversation, OwnerState state, Instant now) {
    List<MemoryEntry> said =
        state
            .stored(MemoryEntry.class)
            .filter(
                item ->
                    state.holds(item.serial()) && item.scope().agent().equals(conversation.agent()))
            .filter(
                item ->
                    !(item instanceof FactChange fact
                        && fact.origin() == SemanticFact.Origin.APPLICATION))
            .toList();
    return Selection.hiddenBy(Withholding.of("w-" + Names.random(), conversation, "", now))
        .add(said)
        .complete();
  }
}
