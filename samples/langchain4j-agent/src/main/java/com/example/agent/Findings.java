package com.example.agent;

import dev.engram4j.Engram;
import dev.engram4j.EpisodeDraft;
import dev.engram4j.MemoryScope;
import dev.langchain4j.agent.tool.Tool;
import java.util.function.Consumer;

/** Lets a model write to a shared space. The application, not the model, says which. */
final class Findings {
  private final Engram memory;
  private final MemoryScope space;
  private final Consumer<String> log;

  Findings(Engram memory, MemoryScope space, Consumer<String> log) {
    this.memory = memory;
    this.space = space;
    this.log = log;
  }

  @Tool("Publishes a finding for the other agents, as one sentence that makes sense alone")
  String publish(String finding) {
    log.accept("-> publish " + finding);
    memory.record(space, EpisodeDraft.event(finding).source("operator"));
    return "Published.";
  }
}
