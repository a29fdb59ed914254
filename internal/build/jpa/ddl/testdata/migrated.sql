-- +goose Up
/* CREATE TABLE app.invoices (wrong int); /* nested */ it's still a comment */
SET search_path TO "$user", app, public;
create type mood as enum ('calm', E'it''s; fine');
create table if not exists "app"."clients" ("id" SERIAL8 not null, constraint pk primary key ("id"), name TEXT);
create table public.bills (
    id       int8 generated always as identity (start with 1), -- the key; don't touch
    owner_id INT8 references clients,
    legacy   text unique,
    "Number" character varying(10) unique
);
create table scrap (id int);
drop table if exists scrap cascade;
alter table clients rename to tenants;
alter table public.bills set schema app;
alter table bills drop constraint "bills_Number_key";
alter table bills rename to invoices;
alter table only invoices rename column owner_id to tenant_id;
alter table invoices
    add primary key (id),
    drop column legacy,
    alter tenant_id set not null,
    alter column "Number" type varchar(30) using "Number"::varchar,
    alter column "Number" set default 'new'::character varying,
    alter column "Number" set not null,
    add column if not exists total decimal(12,2) default 0,
    alter total drop default,
    add copies int4 not null;
DO $$ BEGIN
    IF NOT EXISTS (SELECT 1 FROM pg_attribute WHERE attname = 'twice') THEN
        ALTER TABLE app.invoices ADD COLUMN twice integer GENERATED ALWAYS AS (copies * 2) STORED;
    END IF;
END $$;
alter table invoices add mood mood, add tags text array, add issued_at timestamp with time zone default now() not null;
alter table invoices add constraint positive check ((copies > 0));
create unique index one_number on invoices using btree (tenant_id, "Number" desc);
alter table invoices enable row level security;
create policy own on invoices for all using (tenant_id = current_setting('app.current_tenant_id')::bigint);

-- +goose Down
drop table invoices;
