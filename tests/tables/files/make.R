# Writes the R and SAS files of this folder: Rscript make.R (R 4, with haven).
people <- data.frame(
  height = c(1.62, NA, 1.8), visits = 1:3, name = c("Zoë", NA, "None"), member = c(TRUE, NA, FALSE),
  dose = factor(c("low", "high", NA), levels = c("low", "high")), seen = as.Date(c("2024-01-31", NA, "2024-03-01")),
  row.names = c("a", "b", "c")
)
attr(people$height, "label") <- "Height in metres"
people$sex <- haven::labelled(c(2, 1, 2), c(male = 1, female = 2))
people$nested <- list(1, 1:2, "x")
saveRDS(people, "people.rds")
first <- data.frame(x = c(1.5, 2.5), y = c(3L, NA))
model <- function(x) x
save(model, first, people, file = "workspace.RData", compress = "xz")
saveRDS(1:3, "vector.rds")
saveRDS(data.frame(x = 1:1e9), "sequence.rds")
attr(first$x, "label") <- "Dose"
suppressWarnings(haven::write_sas(first, "first.sas7bdat"))
odd <- data.frame(
  answer = haven::labelled_spss(c(1, 2, 99), c(yes = 1, no = 2, refused = 99), na_values = 99),
  income = haven::labelled_spss(c(100, -9, 300), na_range = c(-9, -1)),
  level = addNA(factor(c("NA", NA, "b"))), earliest = structure(c(0, Inf, NA), class = "Date"),
  local = .POSIXct(0, "America/New_York"), unknown_zone = .POSIXct(0, "UTC+3")
)
saveRDS(odd, "odd.rds")
bytes <- as.raw(1:3)
save(first, bytes, file = "raw.RData")
