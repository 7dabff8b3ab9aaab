package dev.engram4j.samples.chatbot;

import dev.engram4j.Engram;
import dev.engram4j.Episodes;
import dev.engram4j.EpisodicEntry;
import dev.engram4j.Facts;
import dev.engram4j.Forgetting;
import dev.engram4j.MemoryScope;
import dev.engram4j.Slice;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpStatus;
import org.springframework.util.StringUtils;
import org.springframework.web.bind.annotation.DeleteMapping;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PutMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;

/** Lets people see, correct and forget what is remembered about them, and about nobody else. */
@RestController
@RequestMapping("/api/memories")
class MemoryController {
  private static final int PAGE_SIZE = 50;

  record Listing(List<Memory> facts, List<Memory> episodes, @Nullable String next) {}

  record Correction(String value) {
    Correction {
      if (!StringUtils.hasText(value)) {
        throw new IllegalArgumentException("A correction needs a value.");
      }
    }
  }

  private final Engram memory;

  MemoryController(Engram memory) {
    this.memory = memory;
  }

  @GetMapping
  Listing list(MemoryScope owner, @RequestParam(required = false) @Nullable String cursor) {
    Episodes episodes = memory.episodes(owner);
    Slice<EpisodicEntry> page =
        cursor == null ? episodes.list(PAGE_SIZE) : episodes.list(PAGE_SIZE, cursor);
    return new Listing(
        memory.facts(owner).list().stream().map(Memory::of).toList(),
        Marks.on(page.items(), memory, owner),
        page.next().orElse(null));
  }

  @PutMapping("/{id}")
  Memory correct(MemoryScope owner, @PathVariable String id, @RequestBody Correction correction) {
    Facts facts = memory.facts(owner);
    return Memory.of(
        facts.byId(id).isPresent()
            ? facts.correct(id, correction.value())
            : memory.episodes(owner).correct(id, correction.value()));
  }

  @GetMapping("/{id}/preview")
  Preview previewForget(MemoryScope owner, @PathVariable String id) {
    return Preview.of(going(owner, id));
  }

  /** Forgets a fact wherever it is mentioned, or erases a message with its answer. */
  @DeleteMapping("/{id}")
  @ResponseStatus(HttpStatus.NO_CONTENT)
  void forget(MemoryScope owner, @PathVariable String id) {
    going(owner, id).erase();
  }

  @DeleteMapping
  @ResponseStatus(HttpStatus.NO_CONTENT)
  void eraseAll(MemoryScope owner) {
    memory.eraseOwner(owner);
  }

  private Forgetting going(MemoryScope owner, String id) {
    return memory.facts(owner).byId(id).isPresent()
        ? memory.previewForget(owner, id)
        : memory.previewErase(owner, id);
  }
}
