package com.example;

import dev.engram4j.Engram;
import dev.engram4j.langchain4j.LongTermMemory;
import dev.engram4j.langchain4j.QuarkusMemory;
import dev.langchain4j.service.tool.ToolProvider;
import dev.langchain4j.service.tool.ToolProviderResult;
import io.quarkus.runtime.Startup;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.inject.Disposes;
import jakarta.enterprise.inject.Produces;
import jakarta.inject.Singleton;
import java.time.Duration;

class Memory {
  @Produces
  @ApplicationScoped
  @Startup
  Engram engram() {
    return Engram.builder().store("memory.db").turnDeadline(Duration.ofSeconds(30)).build();
  }

  void close(@Disposes Engram engram) {
    engram.close();
  }

  @Produces
  @Singleton
  QuarkusMemory memory(Engram engram) {
    return QuarkusMemory.of(LongTermMemory.of(engram));
  }

  @Produces
  @Singleton
  ToolProvider memoryTools(Engram engram) {
    return request -> new ToolProviderResult(LongTermMemory.of(engram).readTools());
  }
}
