-- A migration that takes longer than the tests' ballast.database.timeout.
select pg_sleep(1.7);
create table orders (id integer primary key);
insert into orders values (1);
