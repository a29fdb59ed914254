package com.example.shop;

import com.example.shop.tenancy.TenantContext;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.function.Supplier;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.test.context.DynamicPropertyRegistry;
import org.springframework.test.context.DynamicPropertySource;
import org.springframework.transaction.support.TransactionTemplate;

/** Runs the application against a real PostgreSQL that holds the schema and two tenants. */
@SpringBootTest
public abstract class DatabaseTest {
    protected static final long NORTH = 1;
    protected static final long SOUTH = 2;

    @Autowired
    private TransactionTemplate transaction;

    @DynamicPropertySource
    static void startDatabase(DynamicPropertyRegistry properties) throws IOException, SQLException {
        Postgres postgres = new Postgres();
        try (Connection owner = DriverManager.getConnection(postgres.url(), "postgres", "");
                Statement sql = owner.createStatement()) {
            sql.execute(Files.readString(Path.of("db/schema.sql")));
            sql.execute("INSERT INTO global.tiers (code) VALUES ('basic')");
            sql.execute("INSERT INTO app.tenants (name, tier_id) VALUES ('north', 1), ('south', 1)");
        }
        properties.add("spring.datasource.url", postgres::url);
    }

    /** Does the work in one transaction of the tenant's. */
    protected <T> T as(long tenantId, Supplier<T> work) {
        return TenantContext.as(tenantId, () -> transaction.execute(status -> work.get()));
    }
}
