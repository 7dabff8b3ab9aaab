package dev.engram4j.admin;

import dev.engram4j.EpisodeDraft;
import dev.engram4j.EpisodicEntry;
import dev.engram4j.MemoryScope;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * What an importer needs to call the store once for each batch, and to add nothing twice. One
 * loader is one import: a plain request to forget in it reaches only what it has recorded before.
 * Thread-safe. Every call fails as the methods of {@link dev.engram4j.Engram} do, and throws {@link
 * IllegalArgumentException} for an owner outside the tenant that its {@link Admin} is confined to.
 *
 * <p>Only the library implements this interface, and it may add methods.
 */
public interface BulkLoader {
  /**
   * Records many turns, and returns how many episodes were new. A message of the assistant or a
   * tool belongs to the turn before it in the list; any other opens a turn. A draft whose id the
   * owner has already, or that is {@link #erased}, is passed over, so with ids it is safe to repeat
   * a call that failed, which may have stored its first turns.
   *
   * @throws IllegalArgumentException as {@link dev.engram4j.Engram#record(MemoryScope, List)} does
   */
  int record(MemoryScope scope, List<EpisodeDraft> drafts);

  /** Returns the owner's episodes that have these ids, under whichever agent, by id. */
  Map<String, EpisodicEntry> find(MemoryScope owner, Collection<String> ids);

  /**
   * Returns the ids under which an episode of the scope's conversation was erased, corrected or
   * masked, and which an import therefore passes over. There are none under {@link
   * dev.engram4j.EngramBuilder#reimportErased}.
   */
  Set<String> erased(MemoryScope scope, Collection<String> ids);

  /**
   * Returns a text with this memory's redactors applied. Use it to compare a draft with what is
   * stored, and to derive an id that gives no secret away.
   */
  String redact(String text);
}
