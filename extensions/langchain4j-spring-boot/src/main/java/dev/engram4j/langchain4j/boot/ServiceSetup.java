package dev.engram4j.langchain4j.boot;

import dev.engram4j.boot.ChatProperties;
import dev.engram4j.langchain4j.LongTermMemory;
import dev.langchain4j.service.AiServices;
import org.springframework.beans.factory.BeanFactory;

/**
 * Gives one service's builder the memory and its tools. The beans are looked up only then, since a
 * post-processor is made before any of them may be.
 */
record ServiceSetup(BeanFactory beans) {
  <T> AiServices<T> apply(Class<?> service, AiServices<T> builder) {
    LongTermMemory settings = beans.getBean(LongTermMemory.class);
    for (LongTermMemoryCustomizer customizer :
        beans.getBeanProvider(LongTermMemoryCustomizer.class).orderedStream().toList()) {
      settings = customizer.customize(service, settings);
    }
    return settings.attach(
        switch (beans.getBean(ChatProperties.class).tools()) {
          case NONE -> builder;
          case READ -> builder.tools(settings.readTools());
          case WRITE -> builder.tools(settings.readWriteTools());
        });
  }
}
