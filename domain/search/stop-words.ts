/** English that is common in reports and rare in code, where rarity alone would take it for a clue. */
export const stopWords: ReadonlySet<string> = new Set(
  `a about actually after again also am an and any anyone are as at be because been before being believe but by
  can cannot could currently d description did didn do does doesn don e even expect expected following for from g
  get gets getting give gives guess had happen happens happy has have hello here hi how however i if in instead
  into is isn issue it its just like ll look looks m maybe me might my no not now of on only or other our perhaps
  please probably problem re really reproduce s same see seem seems should since so some something still such sure
  t than thank thanks that the their them then there these they think this those though to too tried trying up us
  use used using ve very want was way we were what when where whether which while who why will with without work
  works would you your`.split(/\s+/),
);
