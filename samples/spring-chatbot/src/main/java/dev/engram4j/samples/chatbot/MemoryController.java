package dev.engram4j.samples.chatbot;

import dev.engram4j.Engram;
import dev.engram4j.Episodes;
import dev.engram4j.Facts;
import dev.engram4j.MemoryScope;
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

/** Lets people see, correct and erase what is remembered about them, and about nobody else. */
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
    Episodes.Page page =
        cursor == null ? episodes.list(PAGE_SIZE) : episodes.list(PAGE_SIZE, cursor);
    return new Listing(
        memory.facts(owner).list().stream().map(Memory::of).toList(),
        page.episodes().stream().map(Memory::of).toList(),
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

  /** Erases a memory. A fact takes along the messages that state it, or they would be recalled. */
  @DeleteMapping("/{id}")
  @ResponseStatus(HttpStatus.NO_CONTENT)
  void erase(MemoryScope owner, @PathVariable String id) {
    memory.facts(owner).lineage(id).forEach(source -> memory.erase(owner, source.id()));
    memory.erase(owner, id);
  }

  @DeleteMapping
  @ResponseStatus(HttpStatus.NO_CONTENT)
  void eraseAll(MemoryScope owner) {
    memory.eraseOwner(owner);
  }
}
